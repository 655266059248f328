package ros2

import (
	"fmt"
	"log/slog"
	"strings"

	"landmark_ekf/msgs"
)

// serve offers a service of a built-in type. For each call, request's variables are read, answer runs,
// and response's variables are sent.
func (d *driver) serve(name, typeName string, request, response func(*msgs.Binder), answer func()) error {
	in, err := msgs.Compile(msgs.MustBuiltin(typeName+"_Request", msgs.CDR), request)
	if err != nil {
		return err
	}
	out, err := msgs.Compile(msgs.MustBuiltin(typeName+"_Response", msgs.CDR), response)
	if err != nil {
		return err
	}
	service, err := d.ros.Serve(name, typeName, func(data []byte) ([]byte, error) {
		if err := in.Read(data); err != nil {
			return nil, err
		}
		answer()
		return out.Append(nil), nil
	})
	d.services = append(d.services, service)
	return err
}

// serveCommands offers the node's commands, and the service by which tools ask any node for its message definitions.
func (d *driver) serveCommands() error {
	for _, service := range d.node.Services() {
		typeName := strings.Replace(service.Type, "/", "/srv/", 1)
		if service.Optional && !d.ros.Installed(typeName+"_Request") {
			d.ros.Log(slog.LevelInfo, fmt.Sprintf("The service %s is not offered, since its type %s is not installed.", service.Name, typeName))
			continue
		}
		// A ROS 2 service cannot fail. The node has logged the error.
		if err := d.serve(service.Name, typeName, service.Request, service.Response, func() { _ = service.Call() }); err != nil {
			return err
		}
	}
	descriptions, err := d.ros.ServeTypeDescriptions()
	if descriptions != nil {
		d.services = append(d.services, descriptions)
	}
	return err
}
