package service

// AssignmentFor returns an assignment with one pupil's dates and marks, for the course's teachers.
func (s *Service) AssignmentFor(c Caller, id uint64, name string) (Assignment, Person, error) {
	a, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return Assignment{}, Person{}, err
	}
	pupil, err := s.member(course, name)
	if err != nil {
		return Assignment{}, Person{}, err
	}
	v, err := s.assignmentView(c, a, course, pupil.ID)
	return v, s.person(pupil.ID), err
}

// TaughtCourse is Course for the pages that only its teachers may see.
func (s *Service) TaughtCourse(c Caller, id uint64) (Course, error) {
	if _, err := s.taughtCourse(c, id); err != nil {
		return Course{}, err
	}
	return s.Course(c, id)
}

// TaughtAssignment is Assignment for the pages that only its teachers may see.
func (s *Service) TaughtAssignment(c Caller, id uint64) (Assignment, error) {
	if _, _, err := s.taughtAssignment(c, id); err != nil {
		return Assignment{}, err
	}
	return s.Assignment(c, id)
}

// Account returns the caller's own account, for an empty name too, or one that it manages.
func (s *Service) Account(c Caller, name string) (User, error) {
	user, err := s.pupilOrSelf(c, name)
	if err != nil {
		return User{}, err
	}
	return userView(user), nil
}
