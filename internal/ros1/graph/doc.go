// Package graph joins a ROS 1 graph and moves serialized messages through it.
//
// It is built from goroslib's protocol packages and not on goroslib.Node, which needs a Go struct for each
// message type, drops the newest message under overload, and lets one slow subscriber stall a publisher.
//
// Invariants: all names are absolute; Publish never blocks; every queue is bounded and sheds its oldest
// messages first; steady traffic allocates nothing; nothing runs while the graph is quiet.
package graph
