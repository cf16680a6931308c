// Command decide asks what to do about a POST that got a 503.
package main

import (
	"fmt"
	"log"

	errwarden "errwarden.example/go"
)

func main() {
	engine, err := errwarden.New(nil)
	if err != nil {
		log.Fatal(err)
	}
	policy, _ := engine.Shipped("default")
	verdict, _ := policy.Decide(&errwarden.Call{
		Failure: errwarden.Failure{Status: 503, Body: []byte("no route to 10.2.3.4:5432")},
		Context: errwarden.Context{Method: "POST", Attempt: 1},
	})
	fmt.Println(verdict.Envelope.Code, verdict.Envelope.Outcome, verdict.Retry.Action)
}
