// Package testengine gives the tests and their drivers one engine for each process.
package testengine

import (
	"os"
	"sync"

	errwarden "errwarden.example/go"
)

// CacheDir is where the test scripts keep the compiled engine. It may be empty.
var CacheDir = os.Getenv("ERRWARDEN_GO_CACHE")

// Get gives the engine.
var Get = sync.OnceValue(func() *errwarden.Engine {
	return Must(errwarden.New(&errwarden.Options{CacheDir: CacheDir}))
})

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
