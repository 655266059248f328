package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"landmark_ekf/internal/params"
)

// The parameters that most people set. The pages and the file name them before the others.
var (
	firstOfNode   = []string{"landmark_map", "initial_pose", "state_file", "use_sim_time", "base_frame", "publish_odom_tf"}
	firstOfSensor = []string{"topic", "kind", "mount", "enabled", "max_range", "datum"}
)

// learntNoise matches the noise levels. It leaves out position_noise and yaw_noise, which stand in for a message's variance.
var learntNoise = regexp.MustCompile(`wander|noise_|(distance|sideways|heading|gyro|range|bearing|tag_yaw)_noise`)

type row struct {
	*params.Parameter
	Key, Sigma string // Sigma is the default doubt, for a calibration value
}

type groups struct {
	First, General, EverySensor []row
	Kinds                       []kindGroup
}

type kindGroup struct {
	Kind                         string
	Settings, Noise, Calibration []row
}

func group(set *params.Set) (groups, error) {
	var all groups
	for _, p := range set.List() {
		path := strings.SplitN(p.Name, ".", 3)
		if path[0] != "sensors" {
			all.General = append(all.General, row{Parameter: &p, Key: p.Name})
			continue
		}
		r := row{Parameter: &p, Key: path[2]}
		if r.Key == "kind" {
			all.Kinds = append(all.Kinds, kindGroup{Kind: p.Value.String})
		}
		kind := &all.Kinds[len(all.Kinds)-1]
		if last := len(kind.Settings) - 1; last >= 0 && r.Key == kind.Settings[last].Key+params.SigmaSuffix {
			kind.Settings[last].Sigma = p.Default.YAML()
			kind.Calibration, kind.Settings = append(kind.Calibration, kind.Settings[last]), kind.Settings[:last]
		} else if learntNoise.MatchString(r.Key) {
			kind.Noise = append(kind.Noise, r)
		} else {
			kind.Settings = append(kind.Settings, r)
		}
	}
	all.separateCommon()
	err := all.separateFirst()
	return all, err
}

// separateFirst moves the parameters that most people set into First.
func (g *groups) separateFirst() error {
	take := func(rows *[]row, key, prefix, remark string) {
		if i := slices.IndexFunc(*rows, func(r row) bool { return r.Key == key }); i >= 0 {
			r := (*rows)[i]
			r.Key, r.Help = prefix+key, remark+r.Help
			g.First, *rows = append(g.First, r), slices.Delete(*rows, i, i+1)
		}
	}
	for _, key := range firstOfNode {
		take(&g.General, key, "", "")
	}
	for _, key := range firstOfSensor {
		take(&g.EverySensor, key, "sensors.NAME.", "")
		for i := range g.Kinds {
			take(&g.Kinds[i].Settings, key, "sensors.NAME.", "For `"+g.Kinds[i].Kind+"`. ")
		}
	}
	if keys := slices.Concat(firstOfNode, firstOfSensor); len(g.First) != len(keys) {
		return fmt.Errorf("%v must each name one parameter", keys)
	}
	return nil
}

// separateCommon moves the settings that all kinds share into EverySensor.
func (g *groups) separateCommon() {
	for _, candidate := range slices.Clone(g.Kinds[0].Settings) {
		varies := candidate.Key == "kind" || candidate.Key == "topic"
		same := func(r row) bool {
			return r.Key == candidate.Key && r.Help == candidate.Help && (varies || r.Default.YAML() == candidate.Default.YAML() && slices.Equal(r.Choices, candidate.Choices))
		}
		if slices.ContainsFunc(g.Kinds, func(k kindGroup) bool { return !slices.ContainsFunc(k.Settings, same) }) {
			continue
		}
		for i := range g.Kinds {
			g.Kinds[i].Settings = slices.DeleteFunc(g.Kinds[i].Settings, same)
		}
		if varies {
			candidate.Default.String = ""
		}
		g.EverySensor = append(g.EverySensor, candidate)
	}
}
