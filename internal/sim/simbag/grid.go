package simbag

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"landmark_ekf/internal/safefile"
	"landmark_ekf/internal/sim"
)

// GridFile describes an occupancy grid to Nav2's map server.
const (
	GridFile  = "grid.yaml"
	gridImage = "grid.pgm"
)

// WriteLive writes the parameters, the map and an occupancy grid for a live robot. It treats the folder as Write does.
func WriteLive(dir string, robot *sim.Robot) error {
	folder, err := safefile.CreateFolder(dir, replaceable)
	if err != nil {
		return err
	}
	defer folder.Discard()
	description, image := grid(robot)
	err = errors.Join(writeSetup(folder, robot.Simulation),
		safefile.WriteFile(folder.Join(GridFile), description), safefile.WriteFile(folder.Join(gridImage), image))
	if err != nil {
		return err
	}
	return folder.Commit()
}

// grid draws a free floor inside a wall, with one occupied cell for each landmark.
func grid(robot *sim.Robot) (description, image []byte) {
	const (
		margin, finest = 2, 0.05 // m
		longestSide    = 2000    // cells
		free, occupied = 254, 0
	)
	left, bottom := robot.Floor.Min.X-margin, robot.Floor.Min.Y-margin
	width, depth := robot.Floor.Max.X+margin-left, robot.Floor.Max.Y+margin-bottom
	resolution := max(finest, max(width, depth)/longestSide)
	columns, rows := int(math.Ceil(width/resolution)), int(math.Ceil(depth/resolution))
	cells := bytes.Repeat([]byte{occupied}, columns*rows)
	for row := 1; row < rows-1; row++ {
		for column := 1; column < columns-1; column++ {
			cells[row*columns+column] = free
		}
	}
	if robot.Map != nil {
		for _, l := range robot.Map.Landmarks() {
			row := rows - 1 - int((l.Y-bottom)/resolution) // an image starts at the top
			cells[row*columns+int((l.X-left)/resolution)] = occupied
		}
	}
	description = fmt.Appendf(nil, "image: %s\nresolution: %g\norigin: [%.3f, %.3f, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n",
		gridImage, resolution, left, bottom)
	return description, append(fmt.Appendf(nil, "P5\n%d %d\n255\n", columns, rows), cells...)
}
