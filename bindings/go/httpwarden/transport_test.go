package httpwarden_test

// What all adapters share is in tests/adapters. These tests are for what is particular to Go.

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	errwarden "errwarden.example/go"
	"errwarden.example/go/httpwarden"
	"errwarden.example/go/internal/testengine"
)

func quick() *httpwarden.Transport {
	return &httpwarden.Transport{Policy: testengine.Must(testengine.Get().Load("version = 1\n[retry]\nbackoff_ms = 1"))}
}

// serve gives an upstream's address, and the count of its requests.
func serve(t *testing.T, handler http.HandlerFunc) (string, *atomic.Int32) {
	count := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, count
}

func proxyTo(t *testing.T, upstream string) string {
	proxy := httputil.NewSingleHostReverseProxy(testengine.Must(url.Parse(upstream)))
	proxy.Transport = quick()
	address, _ := serve(t, proxy.ServeHTTP)
	return address
}

func newRequest(ctx context.Context, method, address, body string) *http.Request {
	return testengine.Must(http.NewRequestWithContext(ctx, method, address, strings.NewReader(body)))
}

func send(transport http.RoundTripper, request *http.Request) string {
	response := testengine.Must((&http.Client{Transport: transport}).Do(request))
	defer response.Body.Close()
	return string(testengine.Must(io.ReadAll(response.Body)))
}

func assertOutcome(t *testing.T, body string, want errwarden.Outcome) {
	t.Helper()
	var problem struct{ Error errwarden.Envelope }
	if err := json.Unmarshal([]byte(body), &problem); err != nil || problem.Error.Outcome != want {
		t.Errorf("want %s: %s", want, body)
	}
}

func TestAReverseProxyReplaysABody(t *testing.T) {
	var healthy atomic.Bool
	upstream, count := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !healthy.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		w.Write(testengine.Must(io.ReadAll(r.Body)))
	})
	body := send(nil, newRequest(t.Context(), "PUT", proxyTo(t, upstream), `{"name": "café"}`))
	if body != `{"name": "café"}` || count.Load() != 2 {
		t.Errorf("%s after %d requests", body, count.Load())
	}
}

func TestAReverseProxyStillUpgrades(t *testing.T) {
	upstream, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		connection, stream, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		io.WriteString(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
		io.WriteString(connection, testengine.Must(stream.ReadString('\n')))
	})
	request := newRequest(t.Context(), "GET", proxyTo(t, upstream), "")
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"echo"}}
	stream := testengine.Must(http.DefaultClient.Do(request)).Body.(io.ReadWriteCloser)
	defer stream.Close()
	io.WriteString(stream, "ping\n")
	if echo, _ := bufio.NewReader(stream).ReadString('\n'); echo != "ping\n" {
		t.Errorf("%q", echo)
	}
}

func TestTrailersAreRead(t *testing.T) {
	upstream, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Trailer", "Grpc-Status")
		io.WriteString(w, "{}")
		w.Header().Set("Grpc-Status", "5")
	})
	if body := send(quick(), newRequest(t.Context(), "GET", upstream, "")); !strings.Contains(body, "not_found") {
		t.Error(body)
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	upstream, count := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "25")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	transport := quick()
	transport.Observe = func(*http.Request, *errwarden.Verdict) { cancel() }
	if _, err := transport.RoundTrip(newRequest(ctx, "GET", upstream, "")); !errors.Is(err, context.Canceled) || count.Load() != 1 {
		t.Errorf("%v after %d requests", err, count.Load())
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestOnlyWhatPrecedesSendingProvesAFailure(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	refused := &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	for name, test := range map[string]struct {
		base http.RoundTripper
		want errwarden.Outcome
	}{
		"bad certificate": {nil, errwarden.OutcomeFailed},
		"unknown name": {&http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.DNSError{IsNotFound: true}
		}}, errwarden.OutcomeFailed},
		"a base that may have sent it first": {roundTripper(func(*http.Request) (*http.Response, error) {
			return nil, refused
		}), errwarden.OutcomeIndeterminate},
	} {
		t.Run(name, func(t *testing.T) {
			transport := quick()
			transport.Base = test.base
			assertOutcome(t, send(transport, newRequest(t.Context(), "POST", untrusted.URL, "{}")), test.want)
		})
	}
}

func TestAFailedRedialInsideNetHTTPProvesNothing(t *testing.T) {
	upstream, count := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
	})
	var dialled atomic.Bool
	transport := quick()
	pool := &http.Transport{MaxConnsPerHost: 1, DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
		if dialled.Swap(true) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		}
		return net.Dial(network, address)
	}}
	transport.Base = roundTripper(func(r *http.Request) (*http.Response, error) {
		r.Header.Set("Idempotency-Key", "order-7") // Which makes net/http resend.
		return pool.RoundTrip(r)
	})
	send(transport, newRequest(t.Context(), "GET", upstream, ""))
	assertOutcome(t, send(transport, newRequest(t.Context(), "POST", upstream, "{}")), errwarden.OutcomeIndeterminate)
	if count.Load() != 2 {
		t.Errorf("%d requests", count.Load())
	}
}

func TestARefusalAfterARedirectDoesNotClearTheWrite(t *testing.T) {
	upstream, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, "/receipt", http.StatusSeeOther)
			return
		}
		w.WriteHeader(http.StatusTooManyRequests)
	})
	assertOutcome(t, send(quick(), newRequest(t.Context(), "POST", upstream, "{}")), errwarden.OutcomeIndeterminate)
}

func TestResendsStayWithinTheBudget(t *testing.T) {
	upstream, count := serve(t, unavailable)
	transport := quick()
	for range 100 {
		send(transport, newRequest(t.Context(), "GET", upstream, ""))
	}
	if resends := count.Load() - 100; resends < 20 || resends > 41 {
		t.Errorf("%d resends", resends)
	}
}

func TestOnlyReadableCodingsAreAskedFor(t *testing.T) {
	upstream, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, r.Header.Get("Accept-Encoding")) })
	for offer, want := range map[string]string{"br, gzip;q=0.8, zstd": "gzip;q=0.8", "br": "identity", "gzip, deflate": "gzip, deflate"} {
		request := newRequest(t.Context(), "GET", upstream, "")
		request.Header.Set("Accept-Encoding", offer)
		if got := send(quick(), request); got != want || request.Header.Get("Accept-Encoding") != offer {
			t.Errorf("%q became %q", offer, got)
		}
	}
}

func TestAMalformedDescriptionSendsNothing(t *testing.T) {
	upstream, count := serve(t, unavailable)
	transport := quick()
	transport.Describe = func(_ *http.Request, call *errwarden.Call) { call.Failure.Source = "traget" }
	_, err := transport.RoundTrip(newRequest(t.Context(), "POST", upstream, "{}"))
	if err == nil || !strings.Contains(err.Error(), "traget") || count.Load() != 0 {
		t.Errorf("%v after %d requests", err, count.Load())
	}
}

func TestAnyJSONBodyCanBeTheArguments(t *testing.T) {
	upstream, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "fine") })
	for _, body := range []string{strings.Repeat("[", 5000) + strings.Repeat("]", 5000), `"\ud800"`, "1e999", "null", "\"\xff\""} {
		if got := send(quick(), newRequest(t.Context(), "POST", upstream, body)); got != "fine" {
			t.Errorf("%.20s: %s", body, got)
		}
	}
}
