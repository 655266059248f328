// Package msgs is the one message system: ROS definitions, and their two wire encodings.
//
// A [Type] is a definition for one [Encoding]. It comes from a bag or a peer ([Parse]), a file ([ParseFile]), the ROS
// installation ([Installed]) or the definitions kept here ([Builtin]). [Compile] ties its named fields to Go variables
// and gives a [Plan], which reads a message into them or writes one from them.
//
// The definitions kept here are laid out as ROS 2 packages: <package>/msg/<Name>.msg and <package>/srv/<Name>.srv.
// Where ROS 1 has other fields, <package>/ros1/<Name>.msg states them.
//
// Invariants: a Type is immutable and within the limits stated in type.go. No bytes make a Plan panic, and its work is
// linear in their length. Once its lists have grown and its strings have been seen, it allocates nothing.
package msgs
