package survey

import (
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/offline/sparse"
	"landmark_ekf/localization/sensor"
)

// graph is a scene as a least-squares problem. It holds for as long as the sightings keep their places, and the ties stay.
// Its blocks are the poses, the views, the places that are in use, and each drive's calibration.
type graph struct {
	*scene
	pattern sparse.Pattern
	solver  *sparse.Solver
	factors []factor

	placeBlocks  []int   // or none
	stateColumns [][]int // by drive and state, or none
	calibrations []calibration
	rulers       []ruler

	measurement sensor.Measurement
}

// calibration is a state of a drive's belief that the problem may move.
type calibration struct{ drive, state int }

func (g *graph) poseColumn(index int) int  { return g.pattern.Column(index) }
func (g *graph) viewColumn(index int) int  { return g.pattern.Column(len(g.poses) + index) }
func (g *graph) placeColumn(index int) int { return g.pattern.Column(g.placeBlocks[index]) }

func newGraph(s *scene) *graph {
	s.recount()
	g := &graph{scene: s}
	g.addBlocks()
	calibrationOf := g.addCalibration()
	add := func(k kind, index int, blocks ...int) {
		g.factors = append(g.factors, factor{k, int32(index)})
		g.pattern.AddGroup(blocks...)
	}
	for i, p := range s.poses {
		if i > s.drives[p.drive].first {
			add(stepFactor, i, i-1, i, calibrationOf[p.drive])
		} else {
			add(frameFactor, p.drive, i)
		}
	}
	for i, seen := range s.sightings {
		if pose := s.scans[seen.scan].pose; seen.place != none {
			add(sightingFactor, i, pose, g.placeBlocks[seen.place], len(s.poses)+int(seen.view), calibrationOf[s.poses[pose].drive])
		}
	}
	for i := range s.views {
		add(viewFactor, i, len(s.poses)+i)
	}
	for i := range s.fixes {
		add(fixFactor, i, s.fixes[i].pose, calibrationOf[s.poses[s.fixes[i].pose].drive])
	}
	for i, t := range s.ties {
		add(tieFactor, i, g.placeBlocks[t.a], g.placeBlocks[t.b])
	}
	for i, p := range s.places {
		if p.given != nil && g.placeBlocks[i] != none {
			add(givenFactor, i, g.placeBlocks[i])
		}
		if p.ranged {
			add(rangedFactor, i, g.placeBlocks[i])
		}
	}
	for i, c := range g.calibrations {
		add(calibrationFactor, i, calibrationOf[c.drive])
	}
	g.addRulers()
	for i, r := range g.rulers {
		add(rulerFactor, i, calibrationOf[r.drive])
	}
	g.solver = sparse.NewSolver(&g.pattern)
	return g
}

// addBlocks places each block by its position and its time. A long drive in one room is best cut in time, and a large hall in space.
func (g *graph) addBlocks() {
	add := func(size int, at complex128, pose int) int {
		return g.pattern.AddBlock(sparse.Block{Size: size, Place: [3]float64{real(at), imag(at), float64(pose)}})
	}
	for i, p := range g.poses {
		add(belief.PoseStates, position(p.Pose), i)
	}
	for _, v := range g.views {
		first := &g.sightings[v.first]
		middle := g.scans[min(int(first.scan+v.sightings/2), len(g.scans)-1)].pose
		add(first.Rows(), position(g.poses[middle].Pose), middle)
	}
	tied := make([]bool, len(g.places))
	for _, t := range g.ties {
		tied[t.a], tied[t.b] = true, true
	}
	g.placeBlocks = slices.Repeat([]int{none}, len(g.places))
	for i, p := range g.places {
		if size := 2; p.sightings > 0 || tied[i] {
			if p.ranged {
				size += 2
			}
			g.placeBlocks[i] = add(size, p.at, p.anchor)
		}
	}
}

// addCalibration returns each drive's block.
func (g *graph) addCalibration() (blocks []int) {
	for index, d := range g.drives {
		d.notePriors()
		held := g.heldStates(d)
		columns, size := slices.Repeat([]int{none}, d.belief.Size()), 0
		for _, state := range d.belief.CalibrationStates() {
			if d.belief.Calibrates() && d.belief.Variance(state) > 0 && !slices.Contains(held, state) {
				columns[state], g.calibrations = g.pattern.Size()+size, append(g.calibrations, calibration{index, state})
				size++
			}
		}
		g.stateColumns, blocks = append(g.stateColumns, columns), append(blocks, g.pattern.AddBlock(sparse.Block{Size: size, Shared: true}))
	}
	return blocks
}

// heldStates lists the calibration that must stay as it is. With nothing of known size, least squares would shrink the
// map, which shrinks the odometry's errors. So the ranges set the scale, or with none the wheels.
func (g *graph) heldStates(d *drive) (held []int) {
	ranges := false
	for i := range d.landmarkSensors {
		model := &d.landmarkSensors[i]
		scale := model.ScaleStates()
		held, ranges = append(held, model.HeightError()), ranges || scale[0] != 0 // each landmark has a height of its own
		if !g.scaled && !g.settled {                                              // then the ruler is enough
			held = append(held, scale[:]...)
		}
	}
	if !g.scaled && !ranges {
		held = append(held, d.speedScale)
	}
	return held
}

// estimate is a copy of the unknowns.
type estimate struct {
	poses        []geometry.Pose
	places       []place
	biases       [][2]float64
	calibrations []float64
}

func (g *graph) save(e *estimate) {
	e.poses, e.places, e.biases, e.calibrations = e.poses[:0], append(e.places[:0], g.places...), e.biases[:0], e.calibrations[:0]
	for i := range g.poses {
		e.poses = append(e.poses, g.poses[i].Pose)
	}
	for i := range g.views {
		e.biases = append(e.biases, g.views[i].bias)
	}
	for _, c := range g.calibrations {
		e.calibrations = append(e.calibrations, g.drives[c.drive].belief.Value(c.state))
	}
}

// move sets the unknowns to an estimate plus a share of a step.
//
// A step that bends a long drive turns its far end through a large angle. So each pose moves along an arc, and a place with
// its anchor. With chained, each pose moves with the one before it instead: that is exact while no loop is closed.
func (g *graph) move(from *estimate, step []float64, share float64, chained bool) {
	change := func(column int) complex128 { return complex(share*step[column], share*step[column+1]) }
	turn := func(pose int) float64 { return share * step[g.poseColumn(pose)+belief.Yaw] }
	alongArc := func(at, by complex128, turn float64) complex128 {
		return at + position(geometry.Exp(real(by), imag(by), turn))
	}
	withPose := func(at, by complex128, pose int) complex128 {
		arm := at - position(from.poses[pose])
		arm += by - change(g.poseColumn(pose)) - complex(0, turn(pose))*arm
		return position(geometry.Pose{X: g.poses[pose].X, Y: g.poses[pose].Y, Yaw: turn(pose)}.Compose(point(arm)))
	}
	for i, p := range from.poses {
		at := alongArc(position(p), change(g.poseColumn(i)), turn(i))
		if chained && i > g.drives[g.poses[i].drive].first {
			at = withPose(position(p), change(g.poseColumn(i)), i-1)
		}
		g.poses[i].Pose = geometry.Pose{X: real(at), Y: imag(at), Yaw: p.Yaw + turn(i)}
	}
	for i, p := range from.places {
		switch {
		case g.placeBlocks[i] != none && p.anchor != none:
			p.at = withPose(p.at, change(g.placeColumn(i)), p.anchor)
		case g.placeBlocks[i] != none:
			p.at += change(g.placeColumn(i))
		case p.anchor != none:
			p.at = position(g.poses[p.anchor].Compose(from.poses[p.anchor].Between(point(p.at))))
		}
		if p.ranged {
			further := change(g.placeColumn(i) + 2)
			p.heightError, p.rangeBias = p.heightError+real(further), p.rangeBias+imag(further)
		}
		g.places[i] = p
	}
	for i, bias := range from.biases {
		for row := range g.sightings[g.views[i].first].Rows() {
			g.views[i].bias[row] = bias[row] + share*step[g.viewColumn(i)+row]
		}
	}
	for i, c := range g.calibrations {
		g.drives[c.drive].belief.SetValue(c.state, from.calibrations[i]+share*step[g.stateColumns[c.drive][c.state]])
	}
}
