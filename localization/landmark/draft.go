package landmark

import (
	"math"
	"slices"
)

// Draft is a map that is still being built. It has no spatial index, so that its landmarks may move.
type Draft struct{ Map }

// NewDraft returns an empty draft.
func NewDraft() *Draft { return &Draft{Map{byID: map[string]int{}}} }

// Unplaced returns a landmark that has no position yet. Near never finds it.
func Unplaced(id string) Landmark { return Landmark{ID: id, X: math.Inf(1)} }

// Add appends a landmark, and returns its index. It may have no id.
func (d *Draft) Add(l Landmark) int {
	if l.ID != "" {
		d.byID[l.ID] = len(d.landmarks)
	}
	d.landmarks = append(d.landmarks, l)
	return len(d.landmarks) - 1
}

// Move gives a landmark a new position.
func (d *Draft) Move(index int, x, y float64) { d.landmarks[index].X, d.landmarks[index].Y = x, y }

// Clone returns a draft that goes its own way. The two share their ids, so only landmarks without one may be added.
func (d *Draft) Clone() *Draft {
	return &Draft{Map{landmarks: slices.Clone(d.landmarks), byID: d.byID}}
}
