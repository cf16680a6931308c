package errwarden_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"testing"

	errwarden "errwarden.example/go"
	"errwarden.example/go/internal/testengine"
)

func shipped(name string) *errwarden.Policy { return testengine.Must(testengine.Get().Shipped(name)) }

func notFound(message string) *errwarden.Call {
	return &errwarden.Call{
		Failure: errwarden.Failure{Status: 404, Body: fmt.Appendf(nil, `{"message": %q}`, message)},
		Context: errwarden.Context{Method: http.MethodGet},
	}
}

// cases gives each call of tests/cases for a policy, in its JSON form and typed.
func cases(t testing.TB, policy string) (lines [][]byte, calls []*errwarden.Call) {
	output := testengine.Must(exec.Command("python3", "../../tests/conformance/calls.py", policy).Output())
	for line := range bytes.Lines(output) {
		var call errwarden.Call
		var rest struct {
			Failure struct{ Body json.RawMessage }
		}
		if json.Unmarshal(line, &call) != nil || json.Unmarshal(line, &rest) != nil {
			continue // The types cannot say what is wrong with this line.
		}
		if body := rest.Failure.Body; body != nil {
			var text string
			if call.Failure.Body = body; json.Unmarshal(body, &text) == nil {
				call.Failure.Body = []byte(text)
			}
		}
		lines, calls = append(lines, line), append(calls, &call)
	}
	if len(calls) == 0 {
		t.Fatalf("no cases for %s", policy)
	}
	return lines, calls
}

func TestTypedAndJSONEntriesAgreeOnEveryCase(t *testing.T) {
	for _, name := range []string{"default", "transparent", "api-gateway", "cademi", "ekaya", "nfl", "storekit"} {
		policy := shipped(name)
		lines, calls := cases(t, name)
		for i, call := range calls {
			text, err := policy.DecideJSON(lines[i], nil)
			if err != nil {
				continue
			}
			var want errwarden.Verdict
			strict := json.NewDecoder(bytes.NewReader(text))
			strict.DisallowUnknownFields()
			if err := strict.Decode(&want); err != nil {
				t.Fatal(err)
			}
			if got := testengine.Must(policy.Decide(call)); !reflect.DeepEqual(got, &want) {
				t.Errorf("%s\n got %s\nwant %s", lines[i], testengine.Must(json.Marshal(got)), text)
			}
		}
	}
}

func TestNumbersAreNotRounded(t *testing.T) {
	call := notFound("No such order")
	call.Context.RPC = &errwarden.RPC{ID: json.RawMessage("123456789012345678901234567890")}
	body := testengine.Must(shipped("default").Decide(call)).Response.Body
	if !strings.Contains(body, `"id":123456789012345678901234567890`) {
		t.Error(body)
	}
}

func TestAMalformedCallIsAnErrorWithAClosedVerdict(t *testing.T) {
	for cause, context := range map[string]errwarden.Context{
		"Arguments": {Arguments: json.RawMessage(`{"password": hunter2}`)},
		"maybe":     {EarlierOutcome: "maybe"},
	} {
		verdict, err := shipped("default").Decide(&errwarden.Call{Context: context})
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", cause, err)
		}
		assertClosed(t, verdict, errwarden.OutcomeIndeterminate)
	}
}

func assertClosed(t *testing.T, verdict *errwarden.Verdict, outcome errwarden.Outcome) {
	t.Helper()
	if verdict.Envelope.Code != errwarden.CodeInternal || verdict.Envelope.Outcome != outcome ||
		verdict.Envelope.Retryable || verdict.Retry.Automatic || strings.Contains(verdict.Response.Body, "upstream-words") {
		t.Errorf("not closed: %+v", verdict.Envelope)
	}
}

func TestRunningOutOfMemoryFailsClosed(t *testing.T) {
	var log bytes.Buffer
	engine := testengine.Must(errwarden.New(&errwarden.Options{
		CacheDir: testengine.CacheDir, MemoryLimit: 8 << 20, Logger: slog.New(slog.NewTextHandler(&log, nil)),
	}))
	policy := testengine.Must(engine.Shipped("default"))
	huge := notFound(strings.Repeat("upstream-words ", 1<<20))

	assertClosed(t, testengine.Must(policy.Decide(huge)), errwarden.OutcomeFailed)
	huge.Context.Method = http.MethodPost
	assertClosed(t, testengine.Must(policy.Decide(huge)), errwarden.OutcomeIndeterminate)
	if strings.Count(log.String(), "failing closed") != 2 {
		t.Errorf("log: %s", &log)
	}
	if code := testengine.Must(policy.Decide(notFound("gone"))).Envelope.Code; code != errwarden.CodeNotFound {
		t.Errorf("the next call got %s", code)
	}

	if err := engine.Close(); err != nil {
		t.Fatal(err)
	}
	assertClosed(t, testengine.Must(policy.Decide(notFound("upstream-words"))), errwarden.OutcomeIndeterminate)
	if plan := testengine.Must(policy.Plan(notFound(""))); plan.Handling != errwarden.HandlingBuffer {
		t.Errorf("a closed engine planned %v", plan)
	}
}

func TestABodyPastTheLimitIsUninspected(t *testing.T) {
	call := &errwarden.Call{Failure: errwarden.Failure{Status: 200, Body: bytes.Repeat([]byte("a"), 40<<20)}}
	if verdict := testengine.Must(shipped("default").Decide(call)); !verdict.Uninspected || verdict.Failed {
		t.Errorf("%+v", verdict)
	}
}

func TestSwappingUnderLoadMixesNothingUp(t *testing.T) {
	first, second := shipped("default"), shipped("transparent")
	tenants := errwarden.NewTenants(first)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for round := range 200 {
				tenants.Set("acme", []*errwarden.Policy{first, second}[round%2])
				message := fmt.Sprintf("No order %d of caller %d", round, caller)
				policy := tenants.Get("acme")
				verdict := testengine.Must(policy.Decide(notFound(message)))
				if verdict.DecidedBy.Digest != policy.Digest() || verdict.Envelope.Message != message {
					t.Errorf("%s got %+v of %+v", message, verdict.Envelope, verdict.DecidedBy)
					return
				}
			}
		})
	}
	callers.Wait()
}

func TestATenantKeepsItsPolicyUntilAGoodOneComes(t *testing.T) {
	tenants := errwarden.NewTenants(shipped("default"))
	tenants.Set("acme", shipped("storekit"))
	refused, _ := testengine.Get().Load("version = ")
	tenants.Set("acme", refused)
	if acme, other := tenants.Get("acme").Name(), tenants.Get("other").Name(); acme != "storekit" || other != "default" {
		t.Errorf("acme is on %s, and other on %s", acme, other)
	}
	if tenants.Remove("acme"); tenants.Get("acme").Name() != "default" {
		t.Error("acme was not removed")
	}
}

func BenchmarkDecide(b *testing.B) {
	policy := shipped("default")
	_, calls := cases(b, "default")
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		_, _ = policy.Decide(calls[i%len(calls)])
	}
}
