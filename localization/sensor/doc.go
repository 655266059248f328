// Package sensor has the measurement models: for each kind of sensor its reading, its settings, and its predicted value
// with the Jacobian H and the noise R. It knows no gates and no searches.
//
// rangebearing.go is the model of a landmark sighting, and fix.go that of a position or a heading in the map.
// A kind of fix is one file that implements [FixModel]; heading.go is the shortest.
package sensor
