package sim

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"landmark_ekf/localization"
)

// post is a landmark as it really stands.
type post struct {
	number int
	id     string // that it shows
	at     complex128
	z, yaw float64
	on     string
	moves  []Moved
}

func (p *post) position(t float64) complex128 {
	at := p.at
	for _, move := range p.moves {
		if t >= move.At {
			at += move.By.complex()
		}
	}
	return at
}

// Height returns the true height of a landmark of the map, in metres, and whether the map has that id.
func (s *Simulation) Height(id string) (z float64, mapped bool) {
	z, mapped = s.heights[id]
	return z, mapped
}

func mappedHeights(posts []post, m *localization.Map) map[string]float64 {
	heights := map[string]float64{}
	for i := 0; m != nil && i < len(posts); i++ {
		id := strconv.Itoa(posts[i].number)
		if _, found := m.Find(id); found {
			heights[id] = posts[i].z
		}
	}
	return heights
}

// plant returns the real landmarks and their map, which is nil when it would be empty.
func plant(s *Scenario) ([]post, *localization.Map, error) {
	all := slices.Concat(s.Landmarks.List, s.Landmarks.scattered(newRandom(s.Seed, "scatter")))
	survey := newRandom(s.Seed, "survey")
	posts, index := make([]post, len(all)), make(map[int]int, len(all))
	var mapped []localization.Landmark
	for i, l := range all {
		if _, taken := index[l.ID]; taken {
			return nil, nil, fmt.Errorf("landmarks.list: id %d appears twice", l.ID)
		}
		index[l.ID] = i
		posts[i] = post{number: l.ID, id: strconv.Itoa(l.ID), at: complex(l.X, l.Y) + survey.normalPoint(s.Landmarks.SurveyError), z: l.Z, yaw: l.Yaw, on: s.Landmarks.On}
		if s.Landmarks.FlatMap {
			l.Z = 0
		}
		if s.Landmarks.On == "" {
			l.Yaw = 0
		}
		if !l.Unmapped {
			mapped = append(mapped, localization.Landmark{ID: posts[i].id, X: l.X + s.Origin.X, Y: l.Y + s.Origin.Y, Z: l.Z, Yaw: l.Yaw, HasYaw: s.Landmarks.On != ""})
		}
	}
	for _, move := range s.Landmarks.Moved {
		i, found := index[move.ID]
		if !found {
			return nil, nil, fmt.Errorf("landmarks.moved: no landmark has id %d", move.ID)
		}
		posts[i].moves = append(posts[i].moves, move)
	}
	for _, misprint := range s.Landmarks.Misprints {
		i, found := index[misprint.ID]
		if !found {
			return nil, nil, fmt.Errorf("landmarks.misprints: no landmark has id %d", misprint.ID)
		}
		posts[i].id = strconv.Itoa(misprint.Shows)
	}
	for i, d := range s.Detectors {
		for _, detour := range d.Detours {
			if _, found := index[detour.ID]; !found {
				return nil, nil, fmt.Errorf("detectors[%d].detours: no landmark has id %d", i, detour.ID)
			}
		}
	}
	if len(mapped) == 0 {
		return posts, nil, nil
	}
	landmarkMap, err := localization.NewMap(mapped)
	return posts, landmarkMap, err
}

// scattered puts one landmark in each cell of a grid, to the millimetre, so that none crowd together and no pattern repeats.
func (l *Landmarks) scattered(r random) []Landmark {
	if l.Scatter == 0 {
		return nil
	}
	firstID := 1
	for _, listed := range l.List {
		firstID = max(firstID, listed.ID+1)
	}
	width, depth := l.Area.Max.X-l.Area.Min.X, l.Area.Max.Y-l.Area.Min.Y
	columns := math.Ceil(min(math.Sqrt(float64(l.Scatter)*width/depth), float64(l.Scatter)))
	rows := math.Ceil(float64(l.Scatter) / columns)
	landmarks := make([]Landmark, l.Scatter)
	for i, cell := range r.Perm(int(rows * columns))[:l.Scatter] {
		x := l.Area.Min.X + (float64(cell%int(columns))+r.between(0.1, 0.9))*width/columns
		y := l.Area.Min.Y + (float64(cell/int(columns))+r.between(0.1, 0.9))*depth/rows
		landmarks[i] = Landmark{ID: firstID + i, X: math.Round(x*1000) / 1000, Y: math.Round(y*1000) / 1000, Z: l.Height}
	}
	for i := 0; l.On != "" && i < len(landmarks); i++ {
		landmarks[i].Yaw = math.Round(r.within(math.Pi)*1000) / 1000
	}
	return landmarks
}
