package rcl

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// handleSize exceeds the size of every rcl handle and options struct, in bytes.
const handleSize = 512

// An address points into C memory. Arguments of any integer type travel as one too.
type address = uintptr

// at views the C memory that lies offset bytes after base.
func at[T any](base address, offset uintptr) *T {
	return (*T)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&base)), offset))
}

func goString(text address) string { return unix.BytePtrToString(at[byte](text, 0)) }

// An arena owns C memory and the clean-up of what lives in it.
type arena struct {
	c    *caller
	undo []func()
}

// onRelease adds a step to release. Steps run last first.
func (a *arena) onRelease(step func()) { a.undo = append(a.undo, step) }

// finalize has release call a C function.
func (a *arena) finalize(f function, args ...address) {
	a.onRelease(func() { _ = a.c.check(f, args...) }) // Nothing can be done about a failure on the way out.
}

func (a *arena) release() {
	for i := len(a.undo) - 1; i >= 0; i-- {
		a.undo[i]()
	}
	a.undo = nil
}

// zeroed returns size bytes of zeros.
func (a *arena) zeroed(size int) address {
	block := a.c.call(calloc, 1, address(size))
	if block == 0 {
		panic("rcl: out of memory")
	}
	a.onRelease(func() { a.c.call(free, block) })
	return block
}

func (a *arena) handle() address { return a.zeroed(handleSize) }

func (a *arena) text(s string) address {
	block := a.zeroed(len(s) + 1)
	copy(unsafe.Slice(at[byte](block, 0), len(s)), s)
	return block
}

// pointers returns a C array of the given addresses.
func (a *arena) pointers(values ...address) address {
	block := a.zeroed((len(values) + 1) * pointerSize)
	copy(unsafe.Slice(at[address](block, 0), len(values)), values)
	return block
}

const pointerSize = 8

// options receives any *_get_default_options result. The C function fills only as much as its struct needs.
type options struct{ Words [handleSize / 8]uint64 }

func (a *arena) options(defaults func() options) address {
	block := a.handle()
	*at[options](block, 0) = defaults()
	return block
}

// allocator is rcutils_allocator_t, the one struct that rcl takes by value.
type allocator struct{ Allocate, Deallocate, Reallocate, ZeroAllocate, State address }

// byteArray is the start of rcutils_uint8_array_t, which is also a serialized message.
type byteArray struct {
	data             address
	length, capacity int
}

// A buffer is a serialized message in C memory, which the middleware may move as it grows.
type buffer struct {
	c     *caller
	array address
}

func (a *arena) buffer() (buffer, error) {
	const usualMessage = 1024 // bytes
	b := buffer{a.c, a.handle()}
	if err := a.c.check(byteArrayInit, b.array, usualMessage, defaultAllocator); err != nil {
		return buffer{}, err
	}
	a.finalize(byteArrayFini, b.array)
	return b, nil
}

// bytes is valid until the buffer is next written.
func (b buffer) bytes() []byte {
	array := at[byteArray](b.array, 0)
	return unsafe.Slice(at[byte](array.data, 0), array.length)
}

func (b buffer) set(data []byte) error {
	array := at[byteArray](b.array, 0)
	if len(data) > array.capacity {
		if err := b.c.check(byteArrayResize, b.array, address(2*len(data))); err != nil {
			return err
		}
	}
	array.length = len(data)
	copy(b.bytes(), data)
	return nil
}
