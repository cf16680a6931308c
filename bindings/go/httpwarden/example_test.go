package httpwarden_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	errwarden "errwarden.example/go"
	"errwarden.example/go/httpwarden"
	"errwarden.example/go/internal/testengine"
)

func unavailable(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "no route to 10.2.3.4:5432", http.StatusServiceUnavailable)
}

func ExampleTransport() {
	upstream := httptest.NewServer(http.HandlerFunc(unavailable))
	defer upstream.Close()
	policy, _ := testengine.Get().Shipped("default")

	client := &http.Client{Transport: &httpwarden.Transport{Policy: policy}}
	response, err := client.Post(upstream.URL, "application/json", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Header.Get("Content-Type"), response.Header.Get("X-Should-Retry"))
	// Output: application/problem+json false
}

func ExampleTransport_reverseProxy() {
	upstream := httptest.NewServer(http.HandlerFunc(unavailable))
	defer upstream.Close()
	target, _ := url.Parse(upstream.URL)
	engine := testengine.Get()
	policy, _ := engine.Shipped("default")
	tenantOf := func(r *http.Request) string { return r.Header.Get("X-Tenant") }

	tenants := errwarden.NewTenants(policy)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &httpwarden.Transport{
		PolicyFor: func(r *http.Request) *errwarden.Policy { return tenants.Get(tenantOf(r)) },
		Observe:   func(_ *http.Request, v *errwarden.Verdict) { fmt.Println("decided by", v.DecidedBy.Policy) },
	}

	// At any time, from any goroutine:
	acme, err := engine.Load("version = 1\nname = 'acme'")
	if err != nil {
		log.Print(err) // The tenant keeps the policy that it has.
	}
	tenants.Set("acme", acme)

	for _, tenant := range []string{"acme", "other"} {
		request := httptest.NewRequest(http.MethodPost, "/orders", nil)
		request.Header.Set("X-Tenant", tenant)
		proxy.ServeHTTP(httptest.NewRecorder(), request)
	}
	// Output:
	// decided by acme
	// decided by default
}
