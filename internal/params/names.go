package params

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// DefaultNode is the node's name unless a remap changes it.
const DefaultNode = "ekf_node"

var (
	validNode      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	validNamespace = regexp.MustCompile(`^(/|(/[A-Za-z_]\w*)+)$`)
)

// Names is the node's place in the ROS graph.
type Names struct {
	Node      string
	Namespace string // starts with a slash
	remaps    []remap
}

// remap is the rule [node:][rostopic://]from:=to.
type remap struct{ node, from, to string }

func parseRemap(rule string) (remap, error) {
	from, to, _ := strings.Cut(rule, ":=")
	from = strings.Replace(from, "rostopic://", "", 1)
	r := remap{from: from, to: to}
	if node, rest, found := strings.Cut(from, ":"); found && !strings.HasPrefix(rest, "//") {
		r.node, r.from = node, rest
	}
	if r.from == "" || r.to == "" || strings.ContainsAny(rule, " \t") {
		return r, fmt.Errorf("-r %s: a remap is from:=to, as in -r odom:=/wheel/odom", rule)
	}
	return r, nil
}

// Names applies the remaps of __node, __name and __ns. As in ROS 2, the first rule that fits wins.
func (a Arguments) Names() (Names, error) {
	names := Names{Node: DefaultNode, Namespace: a.Namespace}
	for _, rule := range a.Remaps {
		r, err := parseRemap(rule)
		if err != nil {
			return names, err
		}
		names.remaps = append(names.remaps, r)
	}
	if name, found := names.remapped(func(from string) bool { return from == "__node" || from == "__name" }); found {
		names.Node = name
	}
	if namespace, found := names.remapped(func(from string) bool { return from == "__ns" }); found {
		names.Namespace = namespace
	}
	names.Namespace = path.Join("/", names.Namespace)
	switch {
	case !validNode.MatchString(names.Node):
		return names, fmt.Errorf("the node name %q may hold only letters, digits and underscores; a namespace goes in __ns", names.Node)
	case !validNamespace.MatchString(names.Namespace):
		return names, fmt.Errorf("the namespace %q may hold only letters, digits and underscores between its slashes", names.Namespace)
	}
	return names, nil
}

func (n Names) remapped(fits func(from string) bool) (to string, found bool) {
	for _, r := range n.remaps {
		if (r.node == "" || r.node == n.Node) && fits(r.from) {
			return r.to, true
		}
	}
	return "", false
}

// Full returns the node's name with its namespace.
func (n Names) Full() string { return path.Join("/", n.Namespace, n.Node) }

// Resolve returns a topic's absolute name, after the remaps.
func (n Names) Resolve(topic string) string {
	topic = n.expand(topic)
	if to, found := n.remapped(func(from string) bool { return !strings.HasPrefix(from, "__") && n.expand(from) == topic }); found {
		return n.expand(to)
	}
	return topic
}

func (n Names) expand(topic string) string {
	topic = strings.NewReplacer("{node}", n.Node, "{ns}", n.Namespace, "{namespace}", n.Namespace).Replace(topic)
	switch {
	case strings.HasPrefix(topic, "/"):
		return path.Clean(topic)
	case strings.HasPrefix(topic, "~"):
		return path.Join(n.Full(), topic[1:])
	}
	return path.Join("/", n.Namespace, topic)
}

// matches reports whether a section of a parameter file is for this node. As in rclcpp, * stands for
// one level of the name and ** for any number.
func (n Names) matches(section string) bool {
	pattern := regexp.QuoteMeta(path.Join("/", section))
	pattern = strings.NewReplacer(`/\*\*`, `(/\w+)*`, `/\*`, `/\w+`).Replace(pattern)
	matched, err := regexp.MatchString("^"+pattern+"$", n.Full())
	return matched && err == nil
}
