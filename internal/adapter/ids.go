package adapter

import (
	"regexp"
	"strings"

	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// Detectors name a tag's frame tag36h11:7 or 36h11:7 (apriltag_ros on ROS 2), tag_7 (on ROS 1) or marker_7 (aruco_opencv).
var usualTagName = regexp.MustCompile(`^(?:\w*\d+h\d+:|tag_|marker_)(\d+)$`)

// identity is what a name in a message stands for.
type identity struct {
	id    string // as the map spells it; empty if unknown
	isTag bool   // as a frame on /tf, it is a landmark and not a part of the robot
}

// identities remembers names, since matching one costs more than the rest of its sighting.
type identities struct {
	prefix    string
	landmarks *localization.Map
	known     map[string]identity
}

// A flood of names empties the memory at this count. A longer name is no landmark's.
const maxIdentities, maxIDLength = 4096, 255

func (s *identities) of(name string, landmarks *localization.Map) identity {
	if len(name) > maxIDLength {
		name = strings.Clone(name[:maxIDLength])
	}
	if s.landmarks != landmarks || s.known == nil || len(s.known) >= maxIdentities {
		s.landmarks, s.known = landmarks, map[string]identity{}
	}
	found, ok := s.known[name]
	if !ok {
		found = s.resolve(name)
		s.known[name] = found
	}
	return found
}

func (s *identities) resolve(name string) identity {
	id := mapfile.ID(tf.Name(name))
	if s.prefix != "" {
		if rest, ok := strings.CutPrefix(id, tf.Name(s.prefix)); ok && rest != "" {
			if !s.inMap(id) {
				id = mapfile.ID(rest)
			}
			return identity{id, true}
		}
		return identity{id: id}
	}
	if s.inMap(id) {
		return identity{id, true}
	}
	if parts := usualTagName.FindStringSubmatch(id); parts != nil {
		return identity{mapfile.ID(parts[1]), true}
	}
	if id == "-1" { // mrpt_msgs, and many after it: not identified
		id = ""
	}
	return identity{id: id}
}

func (s *identities) inMap(id string) bool {
	if s.landmarks == nil {
		return false
	}
	_, found := s.landmarks.Find(id)
	return found
}
