package rcl

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/ebitengine/purego"
)

// ErrNotSourced means that the dynamic linker finds no ROS 2.
var ErrNotSourced = errors.New("ROS 2 is not sourced")

// A function is a C function whose arguments and result are all integers or pointers.
type function *symbol

type symbol struct {
	name  string
	entry address
}

// required lists the functions that load resolves.
var required []function

func require(name string) function {
	f := &symbol{name: name}
	required = append(required, f)
	return f
}

var (
	calloc          = require("calloc")
	free            = require("free")
	byteArrayInit   = require("rcutils_uint8_array_init")
	byteArrayResize = require("rcutils_uint8_array_resize")
	byteArrayFini   = require("rcutils_uint8_array_fini")
	errorState      = require("rcutils_get_error_state")
	resetError      = require("rcutils_reset_error")
)

// These pass or return a struct by value, so purego needs their signatures.
var (
	nodeDefaults, publisherDefaults, subscriptionDefaults, serviceDefaults func() options

	getAllocator    func() allocator
	initOptionsInit func(options address, a allocator) int32
	guardInit       func(guard, context address, a allocator) int32
	unparsedIndices func(arguments address, a allocator, indices address) int32
	waitSetInit     func(set address, subscriptions, guards, timers, clients, services, events int, context address, a allocator) int32
	resolveName     func(node, name address, a allocator, isService, onlyExpand bool, resolved address) int32
)

var (
	librcl           address // This handle also resolves rcutils, rmw and libc.
	defaultAllocator address // rcutils_allocator_t
)

var load = sync.OnceValue(func() (err error) {
	if err := checkMiddleware(); err != nil {
		return err
	}
	if librcl, err = open("rcl"); err != nil {
		if strings.HasPrefix(err.Error(), "librcl.so: cannot open") {
			return ErrNotSourced
		}
		return fmt.Errorf("loading ROS 2: %w", err)
	}
	find := func(name string) address {
		entry, missing := purego.Dlsym(librcl, name)
		if missing != nil {
			err = fmt.Errorf("this ROS 2 has no %s: Humble or later is needed", name)
		}
		return entry
	}
	for _, f := range required {
		f.entry = find(f.name)
	}
	for name, variable := range map[string]any{
		"rcl_node_get_default_options":         &nodeDefaults,
		"rcl_publisher_get_default_options":    &publisherDefaults,
		"rcl_subscription_get_default_options": &subscriptionDefaults,
		"rcl_service_get_default_options":      &serviceDefaults,
		"rcutils_get_default_allocator":        &getAllocator,
		"rcl_init_options_init":                &initOptionsInit,
		"rcl_guard_condition_init":             &guardInit,
		"rcl_wait_set_init":                    &waitSetInit,
		"rcl_arguments_get_unparsed_ros":       &unparsedIndices,
		"rcl_node_resolve_name":                &resolveName,
	} {
		if entry := find(name); entry != 0 {
			purego.RegisterFunc(variable, entry)
		}
	}
	if err != nil {
		return err
	}
	forever := arena{c: new(caller)}
	defaultAllocator = forever.handle()
	*at[allocator](defaultAllocator, 0) = getAllocator()
	return nil
})

// checkMiddleware refuses a middleware that is not installed, for which librcl would exit the process as it loads.
func checkMiddleware() error {
	name := os.Getenv("RMW_IMPLEMENTATION")
	if name == "" {
		return nil
	}
	if _, err := open("rmw"); err != nil {
		return ErrNotSourced
	}
	if _, err := open(name); err != nil {
		return fmt.Errorf("RMW_IMPLEMENTATION is %s, which cannot be loaded: install it or unset the variable (%w)", name, err)
	}
	return nil
}

func open(library string) (address, error) {
	return purego.Dlopen("lib"+library+".so", purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// lookUp finds a function in a library.
func lookUp(library, name string) (function, error) {
	handle, err := open(library)
	if err != nil {
		return nil, err
	}
	entry, err := purego.Dlsym(handle, name)
	return &symbol{name, entry}, err
}

// Return codes of rcl.
const (
	codeOK           = 0
	codeTimeout      = 2
	codeNoMessage    = 401
	codeNoRequest    = 601
	codeBadArguments = 1003
)

// A caller calls C for one goroutine. It reuses its argument list, which would otherwise escape to the heap.
type caller struct{ args [6]address }

func (c *caller) call(f function, args ...address) address {
	result, _, _ := purego.SyscallN(f.entry, c.args[:copy(c.args[:], args)]...)
	return result
}

// code calls a function that returns rcl_ret_t.
func (c *caller) code(f function, args ...address) int32 { return int32(c.call(f, args...)) }

// truth calls a function that returns bool, of which only the low byte is defined.
func (c *caller) truth(f function, args ...address) bool { return uint8(c.call(f, args...)) != 0 }

func (c *caller) check(f function, args ...address) error { return c.failure(c.code(f, args...)) }

// failure turns a return code into rcl's own words, and clears them.
func (c *caller) failure(code int32) error {
	if code == codeOK {
		return nil
	}
	// rcutils_error_state_t starts with the message. Errors that it wraps end with their place in rcl's source.
	message, _, _ := strings.Cut(goString(c.call(errorState)), ", at ")
	c.call(resetError)
	if message == "" {
		return fmt.Errorf("rcl error %d", code)
	}
	return errors.New(message)
}
