// Package rcl binds the ROS 2 client library that the user has sourced, loaded at run time without cgo.
// Messages, requests and responses cross it as serialized CDR bytes.
//
// Invariants:
//   - No C message struct is mirrored. Handles are opaque blocks larger than any distribution's, and the few
//     offsets in use are the same from Humble on.
//   - C never holds a pointer into Go memory.
//   - A Node and all that it made belong to one goroutine, locked to its thread because rcl's error text is
//     thread-local. Wait may move it to another thread. Guard.Trigger is safe from anywhere, and a WaitSet may
//     belong to another locked goroutine.
//   - Waiting, taking and publishing allocate nothing.
package rcl
