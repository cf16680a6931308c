package errwarden_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	errwarden "errwarden.example/go"
	"errwarden.example/go/internal/testengine"
)

const (
	basePolicy  = "version = 1\n[retry]\nbackoff_ms = 1\n"
	childPolicy = "version = 1\nextend = \"base.toml\"\n"
)

// loadFiles writes the files, and loads child.toml.
func loadFiles(t *testing.T, files map[string]string) (*errwarden.Policy, error) {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return testengine.Get().LoadFile(filepath.Join(folder, "child.toml"))
}

func TestAFileFromWindowsLoadsLikeCleanText(t *testing.T) {
	windows := "\uFEFF" + strings.ReplaceAll(childPolicy, "\n", "\r\n")
	got := testengine.Must(loadFiles(t, map[string]string{"child.toml": windows, "base.toml": basePolicy}))
	if want := testengine.Must(testengine.Get().Load(childPolicy, basePolicy)); got.Digest() != want.Digest() {
		t.Errorf("%s is not %s", got.Digest(), want.Digest())
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for cause, files := range map[string]map[string]string{
		"base.toml:3:1":  {"child.toml": childPolicy, "base.toml": "version = 1\n[retry]\nbackof_ms = 1\n"},
		"base.toml":      {"child.toml": childPolicy},
		"extends itself": {"child.toml": childPolicy, "base.toml": "version = 1\nextend = \"child.toml\"\n"},
		"UTF-8":          {"child.toml": "version = 1 # caf\xe9"},
		"1 MiB":          {"child.toml": "version = 1 # " + strings.Repeat("é", 1<<20)},
	} {
		if policy, err := loadFiles(t, files); policy != nil || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", cause, err)
		}
	}
}

func TestMistakesComeAsDiagnostics(t *testing.T) {
	_, err := testengine.Get().Load("version = 1\n[retry]\nbackof_ms = 1\n")
	var refused *errwarden.PolicyError
	if !errors.As(err, &refused) || refused.Diagnostics[0].Line != 3 || !strings.Contains(err.Error(), "backoff_ms") {
		t.Error(err)
	}
	if _, err := testengine.Get().Shipped("defualt"); !errors.As(err, &refused) {
		t.Error(err)
	}
}
