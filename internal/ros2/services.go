package ros2

import (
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

// A result says whether a request was granted, and why not.
type result struct {
	granted bool
	reason  string
}

// serveCommands offers the node's commands, and the service by which tools ask any node for its message definitions.
func (d *driver) serveCommands() error {
	for _, command := range d.node.Services() {
		var r result
		err := d.serve(command.Name, "std_srvs/srv/Trigger",
			func(*msgs.Binder) {},
			func(b *msgs.Binder) { b.Bool("success", &r.granted); b.String("message", &r.reason) },
			func() { r.granted, r.reason = command.Call() })
		if err != nil {
			return err
		}
	}
	descriptions, err := d.ros.ServeTypeDescriptions()
	if descriptions != nil {
		d.services = append(d.services, descriptions)
	}
	return err
}
