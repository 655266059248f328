package migrate

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"landmark_ekf/internal/params"
)

// key is a parameter of robot_localization, and what became of it.
type key struct {
	params.Key
	isDefault bool   // no file has it
	carried   bool   // it went into our file
	reason    string // why not, where that depends on its value
}

// program is the parameters of one node.
type program struct {
	robot *robot
	name  string // its section, or its file where that has none
	named bool   // it has a section
	keys  []*key
	index map[string]*key
}

// robot is the nodes that the files describe.
type robot struct {
	programs []*program
	// local has the world frame odom, and global has map. Either may be nil, and so may navsat.
	local, global, navsat *program
	faults                []error
}

var (
	inputKey  = regexp.MustCompile(`^(odom|twist|imu|pose)\d+$`)
	navsatKey = regexp.MustCompile(`^(magnetic_declination_radians|yaw_offset|wait_for_datum|datum|use_odometry_yaw|zero_altitude|publish_filtered_gps|broadcast_(utm|cartesian)_transform)$`)
)

// maxInputs bounds the inputs of all the files, each of which is looked for among all the keys.
// It is twice what two filters of our most sensors have.
const maxInputs = 256

// maxNameBytes bounds the dotted names of all the keys, which the report lists.
const maxNameBytes = 4 << 20

func readRobot(files []string) (*robot, error) {
	r, byName := new(robot), map[string]*program{}
	inputs, nameBytes := 0, 0
	for _, file := range files {
		if slices.Contains([]string{".launch", ".xml", ".py", ".test"}, filepath.Ext(file)) {
			return nil, fmt.Errorf("%s is a launch file: give the YAML files that it loads, or what rosparam dump or ros2 param dump prints for the running nodes", file)
		}
		keys, err := params.ReadKeys(file)
		if err != nil {
			return nil, err
		}
		for _, k := range keys {
			if nameBytes += len(k.Section) + len(k.Name); nameBytes > maxNameBytes {
				return nil, fmt.Errorf("%s: the names of the keys pass the limit of %d MB; remove what is not robot_localization's", k.Origin, maxNameBytes>>20)
			}
			name := k.Section
			if dot := strings.LastIndexByte(k.Name, '.'); name == "" && dot >= 0 { // ROS 1 nests keys under the node's name
				name, k.Name = k.Name[:dot], k.Name[dot+1:]
			}
			if inputKey.MatchString(k.Name) {
				if inputs++; inputs > maxInputs {
					return nil, fmt.Errorf("%s: more than the limit of %d inputs; import the nodes of one robot", k.Origin, maxInputs)
				}
			}
			id := cmp.Or(strings.TrimPrefix(name, "/"), file)
			if byName[id] == nil {
				byName[id] = &program{robot: r, name: cmp.Or(name, file), named: name != "", index: map[string]*key{}}
				r.programs = append(r.programs, byName[id])
			}
			byName[id].add(k)
		}
	}
	if err := r.assignRoles(); err != nil {
		return nil, err
	}
	if len(r.filters()) == 0 {
		return nil, fmt.Errorf("%s: no filter of robot_localization is here: give the file that has odom0, imu0 or the like", strings.Join(files, ", "))
	}
	return r, nil
}

// add takes a key. As in ROS, the last of one name wins.
func (p *program) add(k params.Key) {
	if earlier := p.index[k.Name]; earlier != nil {
		earlier.Key = k
		return
	}
	p.index[k.Name] = &key{Key: k}
	p.keys = append(p.keys, p.index[k.Name])
}

func (p *program) has(name *regexp.Regexp) bool {
	return slices.ContainsFunc(p.keys, func(k *key) bool { return name.MatchString(k.Name) })
}

func (r *robot) assignRoles() error {
	for _, p := range r.programs {
		var role **program
		switch {
		case p.has(inputKey) && p.worldIsMap():
			role = &r.global
		case p.has(inputKey):
			role = &r.local
		case p.has(navsatKey):
			role = &r.navsat
		default:
			continue
		}
		switch earlier := *role; {
		case earlier == nil:
			*role = p
		case !earlier.named && !p.named: // ROS 1 loads both files into one node
			for _, k := range p.keys {
				earlier.add(k.Key)
			}
			p.keys = nil
		default:
			return fmt.Errorf("%s: %s does the same job as %s (%s): import the nodes of one robot, with at most one filter for each world_frame",
				p.keys[0].Origin, p.name, earlier.name, earlier.keys[0].Origin)
		}
	}
	return nil
}

func (p *program) worldIsMap() bool {
	world, from := p.frame("world_frame", "")
	mapFrame, _ := p.frame("map_frame", "map")
	odom, _ := p.frame("odom_frame", "odom")
	if world != "" && world != mapFrame && world != odom {
		p.robot.faults = append(p.robot.faults, fmt.Errorf("%s: world_frame is %q, but must be map_frame (%q) or odom_frame (%q)", from.Origin, world, mapFrame, odom))
	}
	return world == mapFrame && world != odom
}

// filters lists the local filter and the global one, as far as there are any.
func (r *robot) filters() []*program {
	return slices.DeleteFunc([]*program{r.local, r.global}, func(p *program) bool { return p == nil })
}

// find returns a key of the node's own, else of a wildcard section, else one that stands for the default.
func (p *program) find(name string) *key {
	if k := p.index[name]; k != nil {
		return k
	}
	for _, other := range p.robot.programs {
		if k := other.index[name]; k != nil && strings.Contains(path.Base(other.name), "*") && !other.has(inputKey) {
			return k
		}
	}
	return &key{Key: params.Key{Name: name, Origin: p.keys[0].Origin}, isDefault: true}
}

// take reads a key as the type of its default, and marks it as carried over.
func (p *program) take(name string, fallback params.Value) (params.Value, *key) {
	k := p.find(name)
	if k.isDefault {
		return fallback, k
	}
	value, err := k.As(fallback.Type)
	if err != nil && !k.carried {
		p.robot.faults = append(p.robot.faults, err)
	}
	k.carried = true
	return value, k
}

func (p *program) truth(name string, fallback bool) (bool, *key) {
	value, k := p.take(name, params.Truth(fallback))
	return value.Bool, k
}

func (p *program) number(name string) (float64, *key) {
	value, k := p.take(name, params.Number(0))
	return value.Double, k
}

func (p *program) numbers(name string) ([]float64, *key) {
	value, k := p.take(name, params.Numbers())
	return value.Doubles, k
}

func (p *program) text(name, fallback string) (string, *key) {
	value, k := p.take(name, params.Text(fallback))
	if strings.Contains(value.String, "$(") {
		k.reason = "it is filled in by a launch file, so write the value into our file yourself"
		return fallback, k
	}
	return value.String, k
}

func (p *program) frame(name, fallback string) (string, *key) {
	frame, k := p.text(name, fallback)
	return strings.TrimPrefix(frame, "/"), k
}
