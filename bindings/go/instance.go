package errwarden

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// instance is one copy of the engine's core module, called through the canonical ABI. It serves
// one call at a time: the push methods add arguments, and invoke uses them up.
type instance struct {
	module                                  api.Module
	memory                                  api.Memory
	realloc                                 api.Function
	load, decide, decideSplit, plan, closed export
	handles                                 map[policyID]uint32

	stack   []uint64
	scratch [4]uint64
	// fault is the trap that a push met. It waits for invoke.
	fault error
}

// export is a function of the WIT interface json, and the one that frees its result.
type export struct{ call, free api.Function }

// refusal is the engine's answer to a malformed request. Unlike a trap it leaves an instance sound.
type refusal string

func (r refusal) Error() string { return "errwarden: " + string(r) }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

var errOutOfBounds = errors.New("the engine gave an address outside its memory")

func newInstance(runtime wazero.Runtime, compiled wazero.CompiledModule) (*instance, error) {
	module, err := runtime.InstantiateModule(context.Background(), compiled, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, err
	}
	find := func(name string) export {
		name = "errwarden:policy/json@1.0.0#" + name
		return export{module.ExportedFunction(name), module.ExportedFunction("cabi_post_" + name)}
	}
	return &instance{
		module:      module,
		memory:      module.Memory(),
		realloc:     module.ExportedFunction("cabi_realloc"),
		load:        find("load"),
		decide:      find("decide"),
		decideSplit: find("decide-split"),
		plan:        find("plan"),
		closed:      find("closed"),
		handles:     map[policyID]uint32{},
	}, nil
}

func (in *instance) close() { _ = in.module.Close(context.Background()) }

func (in *instance) pushNumber(number uint32) *instance {
	in.stack = append(in.stack, uint64(number))
	return in
}

// pushBytes copies a list or string into the instance, which frees it.
func (in *instance) pushBytes(data []byte) *instance {
	pointer := uint32(1) // An empty list needs no room, only an aligned address.
	if len(data) > 0 && in.fault == nil {
		in.scratch = [4]uint64{0, 0, 1, uint64(len(data))}
		in.fault = in.realloc.CallWithStack(context.Background(), in.scratch[:])
		pointer = uint32(in.scratch[0])
		if in.fault == nil && !in.memory.Write(pointer, data) {
			in.fault = errOutOfBounds
		}
	}
	return in.pushNumber(pointer).pushNumber(uint32(len(data)))
}

// pushOption adds an optional list, which nil leaves out.
func (in *instance) pushOption(data []byte) *instance {
	if data == nil {
		return in.pushNumber(0).pushBytes(nil)
	}
	return in.pushNumber(1).pushBytes(data)
}

// invoke calls an export that returns result<string, string>, and gives a copy of its text.
func (in *instance) invoke(function export) ([]byte, error) {
	stack := in.stack
	in.stack = stack[:0]
	if in.fault != nil {
		return nil, in.fault
	}
	if err := function.call.CallWithStack(context.Background(), stack); err != nil {
		return nil, err
	}
	result, ok := in.memory.Read(uint32(stack[0]), 12)
	if !ok {
		return nil, errOutOfBounds
	}
	text, ok := in.memory.Read(binary.LittleEndian.Uint32(result[4:]), binary.LittleEndian.Uint32(result[8:]))
	if !ok {
		return nil, errOutOfBounds
	}
	text, refused := bytes.Clone(text), result[0] != 0
	if err := function.free.CallWithStack(context.Background(), stack[:1]); err != nil {
		return nil, err
	}
	if refused {
		return nil, refusal(text)
	}
	return text, nil
}
