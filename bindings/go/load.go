package errwarden

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxPolicy is the engine's limit. One byte more is enough for it to refuse a file.
const maxPolicy = 1 << 20

// Diagnostic is a mistake in a policy.
type Diagnostic struct {
	// File is which of the policy's files, counted from 0.
	File int `json:"file"`
	// Line is counted from 1. It is 0 for a mistake that has no place.
	Line int `json:"line"`
	// Column is in characters, counted from 1.
	Column int `json:"column"`
	// Width is how many characters are at fault.
	Width   int    `json:"width"`
	Message string `json:"message"`
	// Help says how to mend it, such as the nearest valid name.
	Help string `json:"help,omitempty"`
	// Excerpt is the line at fault, without credentials.
	Excerpt string `json:"excerpt"`
}

// PolicyError says why a policy was not loaded.
type PolicyError struct {
	Diagnostics []Diagnostic
	// Paths are the files that [Engine.LoadFile] read, in the order of [Diagnostic.File].
	Paths []string

	wantedFile string
}

// Error gives a line for each diagnostic.
func (e *PolicyError) Error() string {
	lines := make([]string, len(e.Diagnostics))
	for i, d := range e.Diagnostics {
		place := "policy"
		if d.File < len(e.Paths) {
			place = e.Paths[d.File]
		}
		if d.Line > 0 {
			place += fmt.Sprintf(":%d:%d", d.Line, d.Column)
		}
		lines[i] = place + ": " + d.Message
		if d.Help != "" {
			lines[i] += " (" + d.Help + ")"
		}
	}
	return strings.Join(lines, "\n")
}

// Shipped loads a policy that ships inside the engine, such as "default" or "transparent".
func (e *Engine) Shipped(name string) (*Policy, error) {
	return e.load(map[string]any{"shipped": name})
}

// Load loads a policy from its TOML, followed by that of the file that it extends, and so on. It
// never reads a file, so it suits text from tenants. Mistakes come back as a [*PolicyError].
func (e *Engine) Load(text string, extended ...string) (*Policy, error) {
	files := append([]string{text}, extended...)
	if slices.ContainsFunc(files, func(file string) bool { return len(file) <= maxPolicy && !utf8.ValidString(file) }) {
		return nil, refusal("a policy must be UTF-8 text")
	}
	return e.load(map[string]any{"files": files})
}

// LoadFile loads a policy file, and the files that it extends.
func (e *Engine) LoadFile(path string) (*Policy, error) {
	var paths, texts []string
	for {
		text, err := readPolicy(path)
		if err != nil {
			return nil, fmt.Errorf("errwarden: reading a policy: %w", err)
		}
		if slices.Contains(texts, text) {
			return nil, fmt.Errorf("errwarden: %s extends itself", path)
		}
		paths, texts = append(paths, path), append(texts, text)
		policy, err := e.Load(texts[0], texts[1:]...)
		refused, ok := err.(*PolicyError)
		if !ok {
			return policy, err
		}
		if refused.wantedFile == "" {
			refused.Paths = paths
			return nil, refused
		}
		if filepath.IsAbs(refused.wantedFile) {
			path = refused.wantedFile
		} else {
			path = filepath.Join(filepath.Dir(path), refused.wantedFile)
		}
	}
}

func readPolicy(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxPolicy+1))
	return string(text), err
}

func (e *Engine) load(source map[string]any) (*Policy, error) {
	origin, err := json.Marshal(source)
	if err != nil {
		return nil, err
	}
	var answer loadAnswer
	_, err = e.run(func(in *instance) (_ []byte, err error) {
		answer, err = in.loadPolicy(origin)
		return nil, err
	})
	if err != nil {
		return nil, err
	}
	if len(answer.Diagnostics) > 0 {
		return nil, &PolicyError{Diagnostics: answer.Diagnostics, wantedFile: answer.WantedFile}
	}
	return &Policy{engine: e, id: answer.policyID, origin: origin}, nil
}

// loadAnswer is either a loaded policy or the reasons against it.
type loadAnswer struct {
	policyID
	Handle      uint32       `json:"handle"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	WantedFile  string       `json:"wanted_file"`
}

func (in *instance) loadPolicy(origin []byte) (answer loadAnswer, err error) {
	text, err := in.pushBytes(origin).invoke(in.load)
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	if err == nil && len(answer.Diagnostics) == 0 {
		in.handles[answer.policyID] = answer.Handle
	}
	return answer, err
}

// handleOf loads the policy into this instance, the first time that it is needed there.
func (in *instance) handleOf(policy *Policy) (uint32, error) {
	if handle, ok := in.handles[policy.id]; ok {
		return handle, nil
	}
	answer, err := in.loadPolicy(policy.origin)
	if err == nil && len(answer.Diagnostics) > 0 {
		err = &PolicyError{Diagnostics: answer.Diagnostics}
	}
	return answer.Handle, err
}
