package localization

import "fmt"

// Landmark is a surveyed point.
type Landmark struct {
	ID    string  // whole numbers are written in plain decimal
	X, Y  float64 // m, in the map
	Z     float64 // m above the map plane
	Sigma float64 // m: the survey's error on each axis; 0 is unknown
}

// Map is an immutable set of landmarks.
type Map struct {
	landmarks []Landmark
	byID      map[string]int
}

// NewMap indexes the landmarks, whose ids must differ.
func NewMap(landmarks []Landmark) (*Map, error) {
	m := &Map{landmarks: landmarks, byID: make(map[string]int, len(landmarks))}
	for i, landmark := range landmarks {
		if _, taken := m.byID[landmark.ID]; taken {
			return nil, fmt.Errorf("landmark id %q appears twice", landmark.ID)
		}
		m.byID[landmark.ID] = i
	}
	return m, nil
}

// Landmarks returns the landmarks in the order given. The caller must not change them.
func (m *Map) Landmarks() []Landmark { return m.landmarks }

// Find returns the index of the landmark with this id.
func (m *Map) Find(id string) (index int, found bool) {
	index, found = m.byID[id]
	return index, found
}
