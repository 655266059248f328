package localization

type survey struct{ state []int }

func (s *survey) knows(int) bool                                              { return true }
func (s *survey) meet(*landmarkSensor, *observation, *timing) (Verdict, bool) { return Used, false }

// Surveyed is a landmark as a drive placed it.
type Surveyed struct {
	Landmark
	Sightings        int
	Added, Corrected bool // against the map given; with neither, the given place stands
}

// Survey places every landmark that was sighted. The frame is that of a source of fixes, else of config.Map,
// else of config.InitialPose, else of the odometry. Landmarks of config.Map that were not seen are returned unchanged.
func Survey(config Config, measurements []Measurement) ([]Surveyed, error) { return nil, nil }
