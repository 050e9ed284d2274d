package judge

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"gavel/judge/check"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

// DefaultLimits serve wherever no limit is stated.
var DefaultLimits = problem.Limits{Time: time.Second, Memory: 256 << 20, Output: 64 << 20}

// starvedWallFactor lengthens the wall limit for the second try of a run that got too little of a core.
const starvedWallFactor = 5

func orLimits(own, inherited problem.Limits) problem.Limits {
	return problem.Limits{Time: cmp.Or(own.Time, inherited.Time), Memory: cmp.Or(own.Memory, inherited.Memory), Output: cmp.Or(own.Output, inherited.Output)}
}

// limits are the submission's on one test.
func (s *submission) limits(test *problem.Test) problem.Limits {
	limits := orLimits(test.Limits, orLimits(s.Problem.Limits, DefaultLimits))
	if s.program != nil {
		family := s.program.Language.Family
		limits.Time = time.Duration(float64(limits.Time) * cmp.Or(s.Problem.LanguageTerms[s.program.Language.ID].TimeFactor, s.Problem.TimeFactors[family], 1))
		limits.Memory = int64(float64(limits.Memory) * cmp.Or(s.Problem.MemoryFactors[family], 1))
	}
	return limits
}

// enforced lets a program run a tenth past its time, to tell a near miss, which
// gets a second try, from an endless loop. Only a program that waits meets the wall limit.
func enforced(limits problem.Limits) sandbox.Limits {
	return sandbox.Limits{
		CPU: limits.Time + limits.Time/10, Wall: 2*limits.Time + time.Second,
		Memory: limits.Memory, Output: limits.Output, Work: limits.Output + 1,
	}
}

// starved reports whether a run met the wall limit for want of a core.
func starved(u *sandbox.Usage) bool { return u.Exceeded == sandbox.WallLimit && u.Queued > u.Wall/4 }

// ending is the verdict that a run earns before its output is looked at: AC unless it failed.
func ending(u *sandbox.Usage, limits problem.Limits, l *language.Language) check.Ruling {
	ruling := func(v verdict.Verdict, format string, args ...any) check.Ruling {
		return check.Ruling{Verdict: v, Message: fmt.Sprintf(format, args...), Detail: check.Words(u.Stderr)}
	}
	switch {
	case u.Exceeded == sandbox.OutputLimit:
		return tooMuchOutput(limits)
	case u.Exceeded == sandbox.MemoryLimit, u.ExitCode != 0 && refusedMemory(u, l) && u.CPU <= limits.Time:
		return tooMuchMemory(u, limits)
	case u.CPU > limits.Time:
		return ruling(verdict.TLE, "needs more than %v of CPU time", limits.Time)
	case u.Exceeded == sandbox.WallLimit:
		return ruling(verdict.TLE, "wall time ran out after %.1fs: the program was waiting, not computing", u.Wall.Seconds())
	case u.ExitCode != 0:
		return ruling(verdict.RE, "%s", u.Ending())
	}
	return check.Ruling{Verdict: verdict.AC}
}

// refusedMemory reports whether the language's runtime said that an allocation failed.
func refusedMemory(u *sandbox.Usage, l *language.Language) bool {
	return l.OutOfMemory != "" && bytes.Contains(u.Stderr, []byte(l.OutOfMemory))
}

func tooMuchMemory(u *sandbox.Usage, limits problem.Limits) check.Ruling {
	return check.Ruling{Verdict: verdict.MLE, Message: "needs more than " + size(limits.Memory) + " of memory", Detail: check.Words(u.Stderr)}
}

func tooMuchOutput(limits problem.Limits) check.Ruling {
	return check.Ruling{Verdict: verdict.OLE, Message: "wrote more than " + size(limits.Output)}
}

func size(bytes int64) string { return fmt.Sprintf("%.4g MiB", float64(bytes)/(1<<20)) }
