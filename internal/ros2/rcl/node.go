package rcl

import (
	"fmt"
	"os"
	"strings"
)

var (
	initOptionsFini    = require("rcl_init_options_fini")
	contextInit        = require("rcl_init")
	contextShutdown    = require("rcl_shutdown")
	contextFini        = require("rcl_context_fini")
	countUnparsed      = require("rcl_arguments_get_count_unparsed_ros")
	nodeInit           = require("rcl_node_init")
	nodeFini           = require("rcl_node_fini")
	nodeFullName       = require("rcl_node_get_fully_qualified_name")
	middlewareIdentity = require("rmw_get_implementation_identifier")
)

const nodeOptionEnableRosout = 56 // offset in rcl_node_options_t

// An ArgumentError is a mistake in the ROS arguments.
type ArgumentError struct{ error }

// Node is a process's one ROS 2 node, with its context and its logging.
type Node struct {
	arena
	context, node address
	outgoing      buffer // shared by all publishers and services
}

// Open loads ROS 2 and starts a node. Args are the command line after the program's name, and may rename the node.
// The calling goroutine must stay locked to its thread until Close.
func Open(name string, args []string) (_ *Node, err error) {
	if err := load(); err != nil {
		return nil, err
	}
	n := &Node{arena: arena{c: new(caller)}}
	defer func() {
		if err != nil {
			n.Close()
		}
	}()
	if err := n.startContext(append([]string{os.Args[0]}, args...)); err != nil {
		return nil, err
	}
	if err := n.startLogging(); err != nil {
		return nil, fmt.Errorf("starting ROS 2 logging: %w", err)
	}
	n.node = n.handle()
	options := n.options(nodeDefaults)
	*at[bool](options, nodeOptionEnableRosout) = false // Only some distributions honour it, so startRosout does.
	if err := n.c.check(nodeInit, n.node, n.text(name), n.text(""), n.context, options); err != nil {
		return nil, fmt.Errorf("starting the ROS 2 node: %w", err)
	}
	n.finalize(nodeFini, n.node)
	if err := n.startRosout(); err != nil {
		return nil, fmt.Errorf("publishing /rosout: %w", err)
	}
	n.outgoing, err = n.buffer()
	return n, err
}

func (n *Node) startContext(args []string) error {
	options := n.handle()
	if err := n.c.failure(initOptionsInit(options, getAllocator())); err != nil {
		return err
	}
	n.finalize(initOptionsFini, options)
	argv := make([]address, len(args))
	for i, arg := range args {
		argv[i] = n.text(arg)
	}
	n.context = n.handle()
	code := n.c.code(contextInit, address(len(args)), n.pointers(argv...), options, n.context)
	if err := n.c.failure(code); code == codeBadArguments {
		return ArgumentError{err}
	} else if err != nil {
		return fmt.Errorf("starting ROS 2: %w", err)
	}
	n.finalize(contextFini, n.context)
	n.finalize(contextShutdown, n.context)

	// rcl_init accepts flags that it does not know. The parsed arguments are the start of the context.
	if n.c.code(countUnparsed, n.context) <= 0 {
		return nil
	}
	indices := n.handle()
	if err := n.c.failure(unparsedIndices(n.context, getAllocator(), indices)); err != nil {
		return err
	}
	first := *at[address](indices, 0)
	defer n.c.call(free, first)
	return ArgumentError{fmt.Errorf("unknown ROS argument %s", args[*at[int32](first, 0)])}
}

// Close takes the node and all that it made out of the graph.
func (n *Node) Close() { n.release() }

// Name returns the node's name with its namespace, after remapping.
func (n *Node) Name() string { return goString(n.c.call(nodeFullName, n.node)) }

// Middleware names the rmw implementation in use.
func (n *Node) Middleware() string { return goString(n.c.call(middlewareIdentity)) }

// Resolve returns a topic's full name, after remapping.
func (n *Node) Resolve(topic string) (string, error) {
	scratch := arena{c: n.c}
	defer scratch.release()
	out := scratch.pointers(0)
	if err := n.c.failure(resolveName(n.node, scratch.text(topic), getAllocator(), false, false, out)); err != nil {
		return "", fmt.Errorf("topic %q: %w", topic, err)
	}
	resolved := *at[address](out, 0)
	defer n.c.call(free, resolved)
	return goString(resolved), nil
}

// typeFunction finds a generated function of a type such as nav_msgs/msg/Odometry. The type's C name goes between
// prefix and suffix, and generator names the library within the type's package.
func typeFunction(typeName, generator, prefix, suffix string) (function, error) {
	pkg, _, _ := strings.Cut(typeName, "/")
	f, err := lookUp(pkg+"__"+generator, prefix+strings.ReplaceAll(typeName, "/", "__")+suffix)
	if err != nil {
		return nil, fmt.Errorf("%s is not installed: install the ROS 2 package %s, or source the workspace that has it (%w)", typeName, pkg, err)
	}
	return f, nil
}

// typeSupport returns the middleware's handle on a type. Its kind is "message" or "service".
func (n *Node) typeSupport(kind, typeName string) (address, error) {
	f, err := typeFunction(typeName, "rosidl_typesupport_c", "rosidl_typesupport_c__get_"+kind+"_type_support_handle__", "")
	if err != nil {
		return 0, err
	}
	return n.c.call(f), nil
}

// Installed reports whether the sourced ROS 2 can carry a message type.
func (n *Node) Installed(typeName string) bool {
	_, err := n.typeSupport("message", typeName)
	return err == nil
}
