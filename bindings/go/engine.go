// Package errwarden judges how an upstream call ended: what went wrong, whether it took effect,
// whether to send it again, and what the caller may see.
//
// It runs the errwarden engine as WebAssembly, in pure Go. Start one [Engine], load each [Policy]
// into it, and ask for verdicts from any goroutine. The packages httpwarden and mcpwarden enforce
// verdicts on HTTP clients, reverse proxies and MCP servers.
package errwarden

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
)

//go:embed engine.wasm
var engineWasm []byte

const (
	pageSize           = 64 << 10
	defaultMemoryLimit = 512 << 20
	// WebAssembly memory never shrinks. Retiring an instance past this size gives back what a large
	// body took, and what policies that are no longer used still hold.
	retireAbove = 64 << 20
)

// Options adjusts an [Engine]. The zero value is ready to use.
type Options struct {
	// CacheDir keeps the engine's machine code between runs, which spares New its compilation.
	// Whoever can write there can run code in this process.
	CacheDir string
	// MemoryLimit bounds the bytes that one call may use. It defaults to 512 MiB.
	MemoryLimit uint32
	// Logger is told whenever a policy fails closed. It defaults to [slog.Default].
	Logger *slog.Logger
}

// Engine runs policies on a pool of WebAssembly instances. It is safe for concurrent use.
type Engine struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
	cache   wazero.CompilationCache // Nil without a CacheDir.
	logger  *slog.Logger

	mu      sync.Mutex
	idle    []*instance
	maxIdle int
}

// New compiles the engine, which is slow: make one for the whole program. Options may be nil.
func New(options *Options) (*Engine, error) {
	options = cmp.Or(options, &Options{})
	e := &Engine{logger: cmp.Or(options.Logger, slog.Default()), maxIdle: 2 * runtime.GOMAXPROCS(0)}
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(cmp.Or(options.MemoryLimit, defaultMemoryLimit) / pageSize)
	var err error
	if options.CacheDir != "" {
		if e.cache, err = wazero.NewCompilationCacheWithDir(options.CacheDir); err != nil {
			return nil, fmt.Errorf("errwarden: opening the cache: %w", err)
		}
		config = config.WithCompilationCache(e.cache)
	}
	e.runtime = wazero.NewRuntimeWithConfig(context.Background(), config)
	if e.module, err = e.runtime.CompileModule(context.Background(), engineWasm); err != nil {
		_ = e.Close()
		return nil, fmt.Errorf("errwarden: compiling the engine: %w", err)
	}
	return e, nil
}

// Close frees the engine once its calls have returned. Its policies fail closed from then on.
func (e *Engine) Close() error {
	err := e.runtime.Close(context.Background())
	if err == nil && e.cache != nil {
		err = e.cache.Close(context.Background())
	}
	return err
}

// run lends an instance to work, and keeps it afterwards unless it trapped or has grown.
func (e *Engine) run(work func(*instance) ([]byte, error)) ([]byte, error) {
	in, err := e.take()
	if err != nil {
		return nil, err
	}
	answer, err := work(in)
	if (err != nil && !isRefusal(err)) || in.memory.Size() > retireAbove || !e.keep(in) {
		in.close()
	}
	return answer, err
}

// take prefers the instance that was used last, whose memory is still in the processor's cache.
func (e *Engine) take() (*instance, error) {
	e.mu.Lock()
	last := len(e.idle) - 1
	if last < 0 {
		e.mu.Unlock()
		return newInstance(e.runtime, e.module)
	}
	in := e.idle[last]
	e.idle[last], e.idle = nil, e.idle[:last]
	e.mu.Unlock()
	return in, nil
}

func (e *Engine) keep(in *instance) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) >= e.maxIdle {
		return false
	}
	e.idle = append(e.idle, in)
	return true
}
