package ros1

import (
	"cmp"
	"os"
	"strings"
)

// Environment says where the graph is and how peers reach this machine.
type Environment struct {
	Master    string // a URL
	Host      string
	Namespace string // unless __ns sets it
}

// ReadEnvironment reads the ROS variables, and the arguments such as __master:=URL that override them,
// in the order that roscpp does.
func ReadEnvironment(arguments []string) Environment {
	special := map[string]string{}
	for _, argument := range arguments {
		name, value, _ := strings.Cut(argument, ":=")
		special[name] = value
	}
	hostname, _ := os.Hostname()
	return Environment{
		Master:    cmp.Or(special["__master"], os.Getenv("ROS_MASTER_URI"), "http://localhost:11311"),
		Host:      cmp.Or(special["__hostname"], special["__ip"], os.Getenv("ROS_HOSTNAME"), os.Getenv("ROS_IP"), hostname, "localhost"),
		Namespace: os.Getenv("ROS_NAMESPACE"),
	}
}
