// Package tf holds 3-D rigid transforms and the tree of frames that /tf and /tf_static describe.
//
// A transform named aFromB maps coordinates in frame b to frame a, and is b's pose in a. A message on /tf
// is parentFromChild.
//
// A Tree never holds a cycle or a non-finite number, gives each frame one parent, and stays within a fixed
// amount of memory whatever it is fed. It reads no clock and is not safe for concurrent use.
package tf
