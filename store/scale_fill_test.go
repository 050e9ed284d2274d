package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/contest"
	"gavel/judge/verdict"
)

// A large school: 110 classes of 45, each with 20 assignments of 5 problems, and a teacher for every 5 classes.
const (
	schoolUsers, schoolProblems, schoolSubmissions = 5000, 5000, 1_000_000
	schoolCourses, classSize, weeks, weekly        = 110, 45, 20, 5

	// The admin is user 1.
	firstPupil, firstTeacher = 2, 2 + schoolCourses*classSize
)

// fillSchool adds to a store that has the admin and the example "sum". It writes
// in bulk what AddSubmission and Finish would take minutes for.
func fillSchool(s *Store) error {
	s.db.NoSync = true
	random := rand.New(rand.NewPCG(5, 5))
	if err := s.update(func(tx *bolt.Tx) error { return errors.Join(s.fillPeople(tx), s.fillProblems(tx)) }); err != nil {
		return err
	}
	if err := s.fillCourses(random); err != nil {
		return err
	}
	var index [][]byte
	const perWeek = schoolSubmissions / weeks
	for week := range weeks {
		err := s.update(func(tx *bolt.Tx) (err error) {
			for i := range perWeek {
				sub := s.randomSubmission(random, uint64(week*perWeek+i+1), week)
				index = append(index, indexKeys(&sub)...)
				err = errors.Join(err, putJudged(tx, sub))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	slices.SortFunc(index, bytes.Compare)
	for keys := range slices.Chunk(index, 100_000) {
		err := s.update(func(tx *bolt.Tx) (err error) {
			bucket := tx.Bucket(indexBucket)
			for _, key := range keys {
				err = errors.Join(err, set(bucket, key, []byte{}))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return s.db.Sync()
}

func (s *Store) fillPeople(tx *bolt.Tx) (err error) {
	for id := uint64(firstPupil); id <= schoolUsers; id++ {
		u := &User{ID: id, Name: fmt.Sprint("u", id), DisplayName: fmt.Sprint("学生", id), Role: Student, Created: time.Now()}
		if id >= firstTeacher {
			u.Role = Teacher
		}
		_, failure := nextID(tx.Bucket(usersBucket))
		err = errors.Join(err, failure, s.putUser(tx, u))
	}
	return err
}

func (s *Store) fillProblems(tx *bolt.Tx) (err error) {
	p, _ := s.Problem("sum")
	content, err := get[json.RawMessage](tx.Bucket(versionsBucket), versionKey(p.ID, p.Version))
	for i := range schoolProblems {
		p.ID, p.Title, p.Number = fmt.Sprint("p", i), fmt.Sprint("Problem 题目 ", i), uint64(100+i)
		p.Tags, p.Published = []string{fmt.Sprint("tag", i%40), fmt.Sprint("level", i%5)}, i%10 != 9
		err = errors.Join(err, s.putProblem(tx, p), put(tx.Bucket(versionsBucket), versionKey(p.ID, p.Version), content))
	}
	return err
}

func (s *Store) fillCourses(random *rand.Rand) (err error) {
	for c := range uint64(schoolCourses) {
		course := &Course{Name: fmt.Sprint("Class ", c), Teachers: []uint64{firstTeacher + c/5}}
		for i := range uint64(classSize) {
			course.Enrol(firstPupil + c*classSize + i)
		}
		var assignments []*Assignment
		for week := range weeks {
			start, first := weekStart(week), random.IntN(schoolProblems-weekly)
			a := &Assignment{Series: fmt.Sprint(c, "/", week), Schedule: contest.Schedule{Start: start, Deadline: start.AddDate(0, 0, 8)}}
			a.Title = fmt.Sprint("Week ", week)
			for i := range weekly {
				a.Problems = append(a.Problems, AssignedProblem{fmt.Sprint("p", first+i), 100})
			}
			assignments = append(assignments, a)
		}
		err = errors.Join(err, s.AddCourse(course, assignments))
	}
	return err
}

func weekStart(week int) time.Time { return time.Now().AddDate(0, 0, 7*(week-weeks)) }

// randomSubmission is homework nine times in ten.
func (s *Store) randomSubmission(random *rand.Rand, id uint64, week int) Submission {
	pupil := random.Uint64N(schoolCourses * classSize)
	sub := Submission{ID: id, User: firstPupil + pupil, Problem: fmt.Sprint("p", random.IntN(schoolProblems)), Language: "cpp"}
	a := s.AssignmentsOf(1 + pupil/classSize)[week]
	if sub.Time = a.Start.Add(time.Hour); random.IntN(10) > 0 {
		sub.Event, sub.Course, sub.Problem = a.Event(), a.Course, a.Problems[random.IntN(weekly)].ID
	}
	verdicts := []verdict.Verdict{verdict.AC, verdict.AC, verdict.WA, verdict.WA, verdict.WA, verdict.TLE, verdict.RE, verdict.CE}
	sub.Outcome = &Outcome{Verdict: verdicts[random.IntN(len(verdicts))], TimeMS: 3, MemoryKB: 900, Version: 1, Time: sub.Time}
	if p, _ := s.Problem(sub.Problem); sub.Outcome.Verdict == verdict.AC {
		sub.Outcome.Score = p.MaxScore(1)
	}
	return sub
}

func putJudged(tx *bolt.Tx, sub Submission) error {
	const source = `{"files":[{"data":"aW50IG1haW4oKSB7fQ=="}]}`
	result := fmt.Appendf(nil, `{"verdict":%q,"tests":[{"name":"1","verdict":%[1]q}]}`, sub.Outcome.Verdict)
	submissions := appending(tx, submissionsBucket)
	_, err := nextID(submissions)
	return errors.Join(
		err, put(submissions, key(sub.ID), sub), putTry(tx, &sub),
		putSealed(appending(tx, sourcesBucket), key(sub.ID), []byte(source)), putSealed(appending(tx, resultsBucket), key(sub.ID), result),
	)
}
