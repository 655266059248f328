package simbag

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/safefile"
	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// What Write puts in its folder. There is no map where there are no landmarks.
const (
	BagFolder  = "bag"
	MapFile    = "landmarks.csv"
	TruthFile  = "truth.csv"
	ParamsFile = "params.yaml"
)

const paramsHeading = "# Written by ekf_node simulate"

// Write writes a scenario's run into a folder, which appears whole or not at all. It replaces only a folder that it wrote.
func Write(dir string, scenario sim.Scenario) error {
	simulation, err := sim.New(scenario)
	if err != nil {
		return err
	}
	stream, err := NewStream(simulation, msgs.CDR)
	if err != nil {
		return err
	}
	folder, err := safefile.CreateFolder(dir, replaceable)
	if err != nil {
		return err
	}
	defer folder.Discard()
	if err := writeSetup(folder, simulation); err != nil {
		return err
	}
	if err := safefile.Write(folder.Join(TruthFile), func(w io.Writer) error { return record(stream, folder.Join(BagFolder), w) }); err != nil {
		return err
	}
	return folder.Commit()
}

// writeSetup writes what the node needs to localize the robot.
func writeSetup(folder *safefile.Folder, simulation *sim.Simulation) error {
	if err := safefile.WriteFile(folder.Join(ParamsFile), parameters(simulation)); err != nil || simulation.Map == nil {
		return err
	}
	return safefile.Write(folder.Join(MapFile), func(w io.Writer) error { return mapfile.WriteCSV(w, simulation.Map.Landmarks()) })
}

func replaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !slices.Contains([]string{BagFolder, MapFile, TruthFile, ParamsFile, GridFile, gridImage}, entry.Name()) {
			return fmt.Errorf("it holds %s, which simulate did not write; choose another folder", entry.Name())
		}
	}
	if text, _ := os.ReadFile(filepath.Join(dir, ParamsFile)); !bytes.HasPrefix(text, []byte(paramsHeading)) {
		return errors.New("it holds files that simulate did not write; choose another folder")
	}
	return nil
}

// record writes the stream as a bag, and its truth as CSV.
func record(stream *Stream, path string, truth io.Writer) error {
	writer, err := bag.Create(path)
	if err != nil {
		return err
	}
	defer writer.Discard()
	ids := make([]int, len(stream.Topics))
	for i, topic := range stream.Topics {
		ids[i] = writer.AddTopic(bag.Topic{Name: topic.Name, Type: topic.Type.WireName(), Definition: topic.Type.Definition(), Latched: topic.Latched})
	}
	_, truthErr := fmt.Fprintln(truth, "t,x,y,yaw")
	publish := stream.onTruth
	stream.onTruth = func(stamp localization.Time, pose localization.Pose) {
		publish(stamp, pose)
		_, truthErr = fmt.Fprintf(truth, "%d.%d,%.4f,%.4f,%.5f\n", stamp/1e9, stamp%1e9/1e8, round(pose.X), round(pose.Y), round(pose.Yaw))
	}
	for m := range stream.Messages() {
		if err := errors.Join(truthErr, writer.Write(ids[m.Topic], m.Arrival, m.Data)); err != nil {
			return err
		}
	}
	return writer.Commit()
}

// parameters returns what a user of the simulated robot would know, which is none of its errors.
func parameters(simulation *sim.Simulation) []byte {
	scenario, config := &simulation.Scenario, simulation.Config()
	text := fmt.Appendf(nil, "%s, with seed %d.\n", paramsHeading, scenario.Seed)
	line := func(format string, args ...any) { text = fmt.Appendf(text, format+"\n", args...) }
	if scenario.Description != "" {
		line("# %s", strings.Join(strings.Fields(scenario.Description), " "))
	}
	line("/**:\n  ros__parameters:")
	if simulation.Map != nil {
		line("    landmark_map: %s", MapFile)
	}
	decimal := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	line("    initial_pose: [%s, %s, %s]", decimal(config.InitialPose.X), decimal(config.InitialPose.Y), decimal(config.InitialPose.Yaw))
	if o := scenario.Odometry; o == nil || o.NoPose {
		line("    publish_odom_tf: true")
	}
	line("    sensors:")
	for _, sensor := range config.Sensors {
		var settings string
		switch model := sensor.Model.(type) {
		case *localization.OdometryConfig:
			settings = "odometry"
		case *localization.IMUConfig:
			if settings = "imu"; model.AbsoluteYaw {
				settings += ", absolute_yaw: true"
			}
		case *localization.LandmarkConfig:
			settings = "landmarks"
		case *localization.PoseConfig:
			settings = "pose"
		case *localization.HeadingConfig:
			settings = "heading"
		case *localization.GNSSConfig:
			settings = fmt.Sprintf("gnss, datum: [%d, %d]", datumLatitude, datumLongitude)
		}
		line("      %s: {topic: %[1]s, kind: %s}", sensor.Name, settings)
	}
	return text
}
