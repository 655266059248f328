package simbag

import (
	"bytes"
	"fmt"
	"testing"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/sim"
)

func TestTheGridIsInTheFrameOfTheLandmarks(t *testing.T) {
	for _, name := range sim.Names() {
		scenario := sim.Named(name)
		scenario.Origin = sim.Point{X: 300, Y: -70}
		robot, err := sim.NewRobot(scenario)
		if err != nil {
			t.Fatal(err)
		}
		text, image := grid(robot)
		var description struct {
			Resolution float64
			Origin     [3]float64
		}
		var columns, rows int
		if _, err := fmt.Fscanf(bytes.NewReader(image), "P5\n%d %d\n", &columns, &rows); err != nil || yaml.Unmarshal(text, &description) != nil {
			t.Fatalf("%s: %v\n%s", name, err, text)
		}
		occupied := func(x, y float64) bool {
			column, row := int((x-description.Origin[0])/description.Resolution), int((y-description.Origin[1])/description.Resolution)
			return image[len(image)-(row+1)*columns+column] == 0
		}
		if start := robot.Truth(sim.Epoch); occupied(start.X, start.Y) {
			t.Errorf("%s: the start is occupied", name)
		}
		if robot.Map == nil {
			continue
		}
		for _, l := range robot.Map.Landmarks() {
			if !occupied(l.X, l.Y) {
				t.Errorf("%s: landmark %s is not on the grid", name, l.ID)
			}
		}
	}
}
