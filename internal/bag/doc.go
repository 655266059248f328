// Package bag reads ROS recordings of every common format, and writes rosbag2.
//
// Open catalogues a recording as blocks: stretches of about a megabyte whose place, earliest time and topics
// are known. Read loads the blocks that hold wanted topics, a few ahead of its caller, and merges them. So:
//
//   - Messages come in the order of their recorded times, and where those are equal in the order written,
//     whatever the format, and however the messages are spread over chunks and files.
//   - Memory holds a few blocks and the catalogue, never the bag.
//   - Nothing in a file is trusted. Damage costs only the messages that it touches, and is reported by Warnings.
//   - A bag's folder is never written to.
package bag
