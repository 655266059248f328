// Package landmark is the map: surveyed points, found by id or by place.
package landmark

import (
	"fmt"
	"math"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/reading"
)

// Landmark is a surveyed point.
type Landmark struct {
	ID    string  // whole numbers are written in plain decimal
	X, Y  float64 // m, in the map
	Z     float64 // m above the map plane
	Sigma float64 // m: the survey's error on each axis; 0 is unknown
	// Yaw is in rad. For a tag on a wall it is the direction that the tag faces; on the floor or the ceiling, that of its x axis.
	Yaw    float64
	HasYaw bool
}

// Map is an immutable set of landmarks. It is safe for concurrent use.
type Map struct {
	landmarks []Landmark
	byID      map[string]int
	cells     map[cell][]int32
	span      float64
}

// cell is a square of the spatial index. A grid, unlike gonum's trees, answers without allocating.
type cell struct{ x, y int32 }

const cellSize = 2.0 // m

func cellOf(x, y float64) cell {
	index := func(v float64) int32 {
		return int32(math.Floor(min(max(v, -2*reading.MaxCoordinate), 2*reading.MaxCoordinate) / cellSize))
	}
	return cell{index(x), index(y)}
}

// NewMap indexes the landmarks, whose ids must differ.
func NewMap(landmarks []Landmark) (*Map, error) {
	m := &Map{landmarks: landmarks, byID: make(map[string]int, len(landmarks)), cells: map[cell][]int32{}}
	for i, landmark := range landmarks {
		if _, taken := m.byID[landmark.ID]; taken {
			return nil, fmt.Errorf("landmark id %q appears twice", landmark.ID)
		}
		if !num.Within(reading.MaxCoordinate, landmark.X, landmark.Y, landmark.Z, landmark.Sigma, landmark.Yaw) {
			return nil, fmt.Errorf("landmark %q must lie within %g m of the origin", landmark.ID, reading.MaxCoordinate)
		}
		c := cellOf(landmark.X, landmark.Y)
		m.byID[landmark.ID], m.cells[c] = i, append(m.cells[c], int32(i))
		m.span = max(m.span, 2*math.Hypot(landmark.X-landmarks[0].X, landmark.Y-landmarks[0].Y))
	}
	return m, nil
}

// Landmarks returns the landmarks in the order given. The caller must not change them.
func (m *Map) Landmarks() []Landmark { return m.landmarks }

// Span bounds the distance between any two landmarks, in m.
func (m *Map) Span() float64 { return m.span }

// Find returns the index of the landmark with this id.
func (m *Map) Find(id string) (index int, found bool) {
	index, found = m.byID[id]
	return index, found
}

// Near appends the landmarks within radius of a point. It gives up, and says so, beyond limit of them.
func (m *Map) Near(x, y, radius float64, found []int, limit int) (_ []int, whole bool) {
	keep := func(i int) bool {
		if l := &m.landmarks[i]; num.Square(l.X-x)+num.Square(l.Y-y) <= radius*radius {
			found = append(found, i)
		}
		return len(found) <= limit
	}
	// A cell costs about as much to look up as eight landmarks do to test.
	if !(8*num.Square(2*radius/cellSize+1) < float64(len(m.landmarks))) {
		for i := range m.landmarks {
			if !keep(i) {
				return found, false
			}
		}
		return found, true
	}
	low, high := cellOf(x-radius, y-radius), cellOf(x+radius, y+radius)
	for cx := low.x; cx <= high.x; cx++ {
		for cy := low.y; cy <= high.y; cy++ {
			for _, i := range m.cells[cell{cx, cy}] {
				if !keep(int(i)) {
					return found, false
				}
			}
		}
	}
	return found, true
}

// Place returns a landmark's position.
func (m *Map) Place(index int) geometry.Pose {
	return geometry.Pose{X: m.landmarks[index].X, Y: m.landmarks[index].Y}
}
