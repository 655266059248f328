package rcl

import "log/slog"

var (
	loggingConfigure = require("rcl_logging_configure")
	loggingFini      = require("rcl_logging_fini")
	rosoutEnabled    = require("rcl_logging_rosout_enabled")
	rosoutInit       = require("rcl_logging_rosout_init_publisher_for_node")
	rosoutFini       = require("rcl_logging_rosout_fini_publisher_for_node")
	loggerName       = require("rcl_node_get_logger_name")
	writeLog         = require("rcutils_log")
	flush            = require("fflush")
)

func (n *Node) startLogging() error {
	if err := n.c.check(loggingConfigure, n.context, defaultAllocator); err != nil {
		return err
	}
	n.onRelease(func() { n.c.call(flush, 0) }) // Go exits without flushing C's streams.
	n.finalize(loggingFini)
	return nil
}

func (n *Node) startRosout() error {
	if !n.c.truth(rosoutEnabled) {
		return nil
	}
	if err := n.c.check(rosoutInit, n.node); err != nil {
		return err
	}
	n.finalize(rosoutFini, n.node)
	return nil
}

// Log writes to the console, the log file and /rosout, as the ROS arguments and environment say.
func (n *Node) Log(level slog.Level, text string) {
	// ROS counts debug 10, info 20, warning 30 and error 40, where slog counts -4, 0, 4 and 8.
	severity := 20 + 10*(level/slog.LevelWarn)
	scratch := arena{c: n.c}
	defer scratch.release()
	location := scratch.pointers(scratch.text(""), scratch.text(""), 0) // function, file, line
	n.c.call(writeLog, location, address(severity), n.c.call(loggerName, n.node), scratch.text("%s"), scratch.text(text))
}
