package service

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gavel/store"
)

const (
	maxComments      = 100 // on one submission
	maxCommentLength = 10000
)

// Comment is a teacher's remark on a submission, in plain text.
type Comment struct {
	ID     uint64    `json:"id"`
	Author Person    `json:"author"`
	Text   string    `json:"text"`
	Time   time.Time `json:"time"`
}

// Review is what teachers have made of a submission.
type Review struct {
	Comments []Comment `json:"comments"`
	// MayComment means that the caller teaches its author.
	MayComment bool `json:"may_comment"`
	// Assignment is set for homework or an exam, with its author's dates and marks.
	Assignment *Assignment `json:"assignment,omitempty"`
}

func mayComment(c Caller, sight Sight) bool { return c.IsTeacher() && sight == SeesAll }

// Review returns the comments on a submission that the caller may see, oldest first.
func (s *Service) Review(c Caller, id uint64) (Review, error) {
	sub, _, sight, err := s.visibleSubmission(c, id)
	if err != nil {
		return Review{}, err
	}
	comments, err := s.store.Comments(id)
	if err != nil {
		return Review{}, err
	}
	review := Review{MayComment: mayComment(c, sight), Comments: mapped(comments, func(comment store.Comment) Comment {
		return Comment{comment.ID, s.person(comment.Author), comment.Text, comment.Time}
	})}
	if a := s.assignmentOf(sub.Event); a != nil {
		if course, hidden := s.visibleCourse(c, a.Course); hidden == nil {
			review.Assignment = new(Assignment)
			*review.Assignment, err = s.assignmentView(c, a, course, sub.User)
		}
	}
	return review, err
}

// AddComment adds a comment to a pupil's submission, for the pupil's teacher.
func (s *Service) AddComment(ctx context.Context, c Caller, id uint64, text string) (Review, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	return s.changeComments(ctx, c, id, "comment.add", text, func(comments []store.Comment, unused uint64) ([]store.Comment, error) {
		switch {
		case text == "" || utf8.RuneCountInString(text) > maxCommentLength:
			return nil, Errorf(Invalid, "A comment has 1 to %d characters.", maxCommentLength)
		case len(comments) >= maxComments:
			return nil, Errorf(Conflict, "A submission may have %d comments.", maxComments)
		}
		return append(comments, store.Comment{ID: unused, Author: c.User.ID, Text: text, Time: time.Now()}), nil
	})
}

// DeleteComment removes a comment, for its author or an admin.
func (s *Service) DeleteComment(ctx context.Context, c Caller, id, comment uint64) (Review, error) {
	return s.changeComments(ctx, c, id, "comment.delete", fmt.Sprint("comment ", comment), func(comments []store.Comment, _ uint64) ([]store.Comment, error) {
		i := slices.IndexFunc(comments, func(other store.Comment) bool { return other.ID == comment })
		switch {
		case i < 0:
			return nil, missing("comment", comment)
		case !c.actsFor(comments[i].Author):
			return nil, Errorf(Forbidden, "Only its author or an admin may delete a comment.")
		}
		return slices.Delete(comments, i, i+1), nil
	})
}

func (s *Service) changeComments(ctx context.Context, c Caller, id uint64, action, detail string, change func([]store.Comment, uint64) ([]store.Comment, error)) (Review, error) {
	_, _, sight, err := s.visibleSubmission(c, id)
	if err != nil {
		return Review{}, err
	}
	if !mayComment(c, sight) {
		return Review{}, Errorf(Forbidden, "Only its author's teacher may comment on a submission.")
	}
	if err := s.change(ctx, c, action, fmt.Sprint("submission ", id), detail, func(st *store.Store) error { return st.UpdateComments(id, change) }); err != nil {
		return Review{}, err
	}
	return s.Review(c, id)
}
