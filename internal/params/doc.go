// Package params turns parameter files, -p, -r and a ROS 1 parameter tree into a node.Setup.
//
// A parameter is declared once, as a struct field in the package that uses it. Its default is the value that the
// package's Default function gives, and its tags say the rest:
//
//	param:"name"     its name; a localization.Prior is two parameters, name and name_sigma
//	help:"…"         one line of help
//	unit:"m"
//	range:"0,10"     the bounds of each number
//	choices:"a,b"
//	length:"3,6"     the lengths that a list may have
//	infinite:"true"  .inf stands for the top of its range
//	live:"true"      it may change while running
//	path:"true"      in a parameter file it is relative to that file
//
// Parsing, validation, the parameter services, params/default.yaml and the reference pages all come from these.
// A Set is always valid, and a change builds a new Setup that shares only the map with the old one.
package params

//go:generate go run ./generate ../..
