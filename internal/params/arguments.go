package params

import (
	"fmt"
	"strings"
)

// Source is one --params-file or one -p.
type Source struct {
	File       string
	Assignment string // [node:]name:=value
}

// Arguments is what a command line says about the set-up.
type Arguments struct {
	// Private is the node's tree on a ROS 1 parameter server, as XML-RPC gives it. Sources override it.
	Private map[string]any
	// PrivateAtStart, unless nil, is that tree as the running node first read it. What has been set since overrides Sources.
	PrivateAtStart map[string]any
	Sources        []Source // a later one overrides an earlier
	Remaps         []string // [node:]from:=to
	Namespace      string   // unless a remap sets __ns
	// Offline says that the files were named for this program alone, not for all the nodes of a launch.
	Offline bool
	// Launched says that a -p may be for all the nodes of a launch, as launch_ros's SetParameter gives it.
	Launched bool
}

// ParseROS2 reads a live node's command line. It also returns the arguments for rcl, which lack the parameters
// because rcl's parser refuses files that ours accepts. The --ros-args before the flags may be left out.
func ParseROS2(raw []string) (args Arguments, forRCL []string, err error) {
	args.Launched, forRCL = true, []string{"--ros-args"}
	for i := 0; i < len(raw); i++ {
		flag, value, attached := raw[i], "", false
		if strings.HasPrefix(flag, "--") {
			flag, value, attached = strings.Cut(flag, "=")
		}
		switch flag {
		case "--ros-args", "--":
			continue
		case "--params-file", "-p", "--param", "-r", "--remap":
		case "--log-level", "--log-config-file", "--log-file-name", "-e", "--enclave":
			forRCL = append(forRCL, raw[i])
			if !attached && i+1 < len(raw) { // its value may look like a remap
				i++
				forRCL = append(forRCL, raw[i])
			}
			continue
		default:
			if !strings.Contains(flag, ":=") {
				forRCL = append(forRCL, raw[i])
				continue
			}
			flag, value, attached = "-r", flag, true // ROS 2 still takes a bare remap
		}
		if !attached {
			if i++; i == len(raw) {
				return args, nil, fmt.Errorf("%s needs a value", flag)
			}
			value = raw[i]
		}
		switch flag {
		case "--params-file":
			args.Sources = append(args.Sources, Source{File: value})
		case "-p", "--param":
			args.Sources = append(args.Sources, Source{Assignment: value})
		default:
			args.Remaps, forRCL = append(args.Remaps, value), append(forRCL, "-r", value)
		}
	}
	return args, forRCL, args.Validate()
}

// ParseROS1 reads the words from:=to and _name:=value of a ROS 1 command line.
// Of the special names it keeps __name and __ns; the others, such as __master, are for the caller.
func ParseROS1(words []string) (Arguments, error) {
	var args Arguments
	for _, word := range words {
		switch {
		case !strings.Contains(word, ":="):
			return args, fmt.Errorf("%q is neither from:=to nor _name:=value", word)
		case strings.HasPrefix(word, "_") && !strings.HasPrefix(word, "__"):
			args.Sources = append(args.Sources, Source{Assignment: word[1:]})
		case !strings.HasPrefix(word, "__") || strings.HasPrefix(word, "__name:=") || strings.HasPrefix(word, "__ns:="):
			args.Remaps = append(args.Remaps, word)
		}
	}
	return args, args.Validate()
}

// Validate checks the form of the arguments, without reading a file. Its error is wrong usage.
func (a Arguments) Validate() error {
	for _, source := range a.Sources {
		if name, _, found := strings.Cut(source.Assignment, ":="); source.File == "" && (!found || name == "") {
			return fmt.Errorf("-p %s: a parameter is name:=value, as in -p landmark_map:=landmarks.csv", source.Assignment)
		}
	}
	_, err := a.Names()
	return err
}
