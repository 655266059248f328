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
	id    string
	at    complex128
	z     float64
	moves []Moved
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
		posts[i] = post{id: strconv.Itoa(l.ID), at: complex(l.X, l.Y) + survey.normalPoint(s.Landmarks.SurveyError), z: l.Z}
		if !l.Unmapped {
			mapped = append(mapped, localization.Landmark{ID: posts[i].id, X: l.X + s.Origin.X, Y: l.Y + s.Origin.Y, Z: l.Z})
		}
	}
	for _, move := range s.Landmarks.Moved {
		i, found := index[move.ID]
		if !found {
			return nil, nil, fmt.Errorf("landmarks.moved: no landmark has id %d", move.ID)
		}
		posts[i].moves = append(posts[i].moves, move)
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
	return landmarks
}
