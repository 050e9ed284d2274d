package school

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gavel/store"
	"gavel/web/service"
)

const (
	maxComments      = 100 // on one submission
	maxCommentLength = 10000
)

// Comment is a teacher's remark on a submission, in plain text.
type Comment struct {
	ID     uint64         `json:"id"`
	Author service.Person `json:"author"`
	Text   string         `json:"text"`
	Time   time.Time      `json:"time"`
}

// Review is what teachers have made of a submission.
type Review struct {
	Comments []Comment `json:"comments"`
	// MayComment means that the caller teaches its author.
	MayComment bool `json:"may_comment"`
	// Assignment is set for homework or an exam, with its author's dates and marks.
	Assignment *Assignment `json:"assignment,omitempty"`
}

func mayComment(c service.Caller, sight service.Sight) bool {
	return c.IsTeacher() && sight == service.SeesAll
}

// Review returns the comments on a submission that the caller may see, oldest first.
func (s *Service) Review(c service.Caller, id uint64) (Review, error) {
	sub, sight, err := s.core.VisibleSubmission(c, id)
	if err != nil {
		return Review{}, err
	}
	comments, err := s.store.Comments(id)
	if err != nil {
		return Review{}, err
	}
	review := Review{MayComment: mayComment(c, sight), Comments: service.Mapped(comments, func(comment store.Comment) Comment {
		return Comment{comment.ID, s.core.Person(comment.Author), comment.Text, comment.Time}
	})}
	if a := s.core.AssignmentOf(sub.Event); a != nil {
		if course, hidden := s.visibleCourse(c, a.Course); hidden == nil {
			review.Assignment = new(Assignment)
			*review.Assignment, err = s.assignmentView(c, a, course, sub.User)
		}
	}
	return review, err
}

// AddComment adds a comment to a pupil's submission, for the pupil's teacher.
func (s *Service) AddComment(ctx context.Context, c service.Caller, id uint64, text string) (Review, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	return s.changeComments(ctx, c, id, "comment.add", text, func(comments []store.Comment, unused uint64) ([]store.Comment, error) {
		switch {
		case text == "" || utf8.RuneCountInString(text) > maxCommentLength:
			return nil, service.Errorf(service.Invalid, "A comment has 1 to %d characters.", maxCommentLength)
		case len(comments) >= maxComments:
			return nil, service.Errorf(service.Conflict, "A submission may have %d comments.", maxComments)
		}
		return append(comments, store.Comment{ID: unused, Author: c.User.ID, Text: text, Time: time.Now()}), nil
	})
}

// DeleteComment removes a comment, for its author or an admin.
func (s *Service) DeleteComment(ctx context.Context, c service.Caller, id, comment uint64) (Review, error) {
	return s.changeComments(ctx, c, id, "comment.delete", fmt.Sprint("comment ", comment), func(comments []store.Comment, _ uint64) ([]store.Comment, error) {
		i := slices.IndexFunc(comments, func(other store.Comment) bool { return other.ID == comment })
		switch {
		case i < 0:
			return nil, service.Missing("comment", comment)
		case !c.ActsFor(comments[i].Author):
			return nil, service.Errorf(service.Forbidden, "Only its author or an admin may delete a comment.")
		}
		return slices.Delete(comments, i, i+1), nil
	})
}

func (s *Service) changeComments(ctx context.Context, c service.Caller, id uint64, action, detail string, change func([]store.Comment, uint64) ([]store.Comment, error)) (Review, error) {
	_, sight, err := s.core.VisibleSubmission(c, id)
	if err != nil {
		return Review{}, err
	}
	if !mayComment(c, sight) {
		return Review{}, service.Errorf(service.Forbidden, "Only its author's teacher may comment on a submission.")
	}
	if err := s.core.Change(ctx, c, action, fmt.Sprint("submission ", id), detail, func(st *store.Store) error { return st.UpdateComments(id, change) }); err != nil {
		return Review{}, err
	}
	return s.Review(c, id)
}
