// Times the Go module and OPA's Go library. benches/sides.py describes the requests and answers.
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	errwarden "errwarden.example/go"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
)

// held is one call as the native value that each side takes.
type held struct {
	typed   errwarden.Call
	untyped map[string]any
}

// A judge says whether a call is a failure.
type judge func(*held) bool

type pass struct {
	Micros []float64 `json:"micros"`
	Failed int       `json:"failed"`
}

func main() {
	sides := map[string]judge{"errwarden": withErrwarden(), "opa": withOPA()}
	files := map[string][]held{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := parse[struct {
			Side, Calls string
			Passes      int
		}](lines.Bytes())
		if files[request.Calls] == nil {
			files[request.Calls] = read(request.Calls)
		}
		var last pass
		for range request.Passes {
			last = onePass(sides[request.Side], files[request.Calls])
		}
		must(os.Stdout.Write(append(must(json.Marshal(last)), '\n')))
	}
}

func withErrwarden() judge {
	policy := must(must(errwarden.New(&errwarden.Options{CacheDir: "go-cache"})).Shipped("default"))
	return func(call *held) bool { return must(policy.Decide(&call.typed)).Failed }
}

func withOPA() judge {
	ctx := context.Background()
	module := rego.Module("peer.rego", string(must(os.ReadFile("peer.rego"))))
	query := must(rego.New(rego.Query("data.errwarden.peer.verdict"), module).PrepareForEval(ctx))
	return func(call *held) bool {
		// EvalInput would take the call through JSON text first.
		results := must(query.Eval(ctx, rego.EvalParsedInput(must(ast.InterfaceToValue(call.untyped)))))
		return results[0].Expressions[0].Value.(map[string]any)["failed"].(bool)
	}
}

func onePass(hasFailed judge, calls []held) pass {
	done := pass{Micros: make([]float64, len(calls))}
	for i := range calls {
		start := time.Now()
		if hasFailed(&calls[i]) {
			done.Failed++
		}
		done.Micros[i] = time.Since(start).Seconds() * 1e6
	}
	return done
}

func read(file string) (calls []held) {
	for line := range bytes.Lines(must(os.ReadFile(file))) {
		call := held{parse[errwarden.Call](line), parse[map[string]any](line)}
		call.typed.Failure.Body = []byte(parse[struct{ Failure struct{ Body string } }](line).Failure.Body)
		calls = append(calls, call)
	}
	return calls
}

func parse[T any](text []byte) (value T) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return must(value, err)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
