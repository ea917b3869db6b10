package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A test is worked out with its empty variables left empty. If it then fails,
// the commands behind it can run only when those variables have a value. Likewise
// a test that fails for a loop's item keeps that item from them.

type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) not() truth { return yes - t }

func (a *Analysis) tested(t truth) result {
	a.conditions++
	r := result{isTest: true}
	switch t {
	case no:
		r.ifTrue = a.doubted()
	case yes:
		r.ifFalse = a.doubted()
	case maybe:
	}
	return r
}

// testExpr works out [[ ]].
func (a *Analysis) testExpr(expr syntax.TestExpr) truth {
	switch e := expr.(type) {
	case *syntax.Word:
		return a.unaryTest("-n", a.word(e))
	case *syntax.ParenTest:
		return a.testExpr(e.X)
	case *syntax.UnaryTest:
		if word, ok := e.X.(*syntax.Word); ok && e.Op != syntax.TsNot {
			return a.unaryTest(e.Op.String(), a.word(word))
		}
		return a.testExpr(e.X).not()
	case *syntax.BinaryTest:
		x, xIsWord := e.X.(*syntax.Word)
		y, yIsWord := e.Y.(*syntax.Word)
		switch {
		case e.Op == syntax.AndTest:
			return min(a.testExpr(e.X), a.testExpr(e.Y))
		case e.Op == syntax.OrTest:
			return max(a.testExpr(e.X), a.testExpr(e.Y))
		case xIsWord && yIsWord:
			return compare(a.word(x), e.Op.String(), a.word(y))
		}
	}
	return maybe
}

// testArgs works out the arguments of test or [.
func (a *Analysis) testArgs(args []string) truth {
	const longestTest = 64
	if len(args) > longestTest {
		return maybe
	}
	if i := slices.Index(args, "-o"); i > 0 {
		return max(a.testArgs(args[:i]), a.testArgs(args[i+1:]))
	}
	if i := slices.Index(args, "-a"); i > 0 {
		return min(a.testArgs(args[:i]), a.testArgs(args[i+1:]))
	}
	switch {
	case len(args) == 0:
		return no
	case len(args) == 1:
		return a.unaryTest("-n", args[0])
	case args[0] == "!":
		return a.testArgs(args[1:]).not()
	case len(args) == 2 && strings.HasPrefix(args[0], "-") && len(args[0]) == 2:
		return a.unaryTest(args[0], args[1])
	case len(args) == 2:
		return no // an operand has vanished, which is an error
	case len(args) == 3:
		return compare(args[0], args[1], args[2])
	}
	return maybe
}

func (a *Analysis) unaryTest(op, operand string) truth {
	switch {
	case op == "-v":
		if a.value(operand) == unset {
			a.blanks = append(a.blanks, operand)
			return no
		}
	case isSweep(operand) && among(op, "-L -h -S -p"):
		return no
	case !known(operand):
	case op == "-n":
		return truthOf(operand != "")
	case op == "-z":
		return truthOf(operand == "")
	case operand == "", len(a.blanks) > 0 && operand != "/" && !a.exists(a.resolve(operand)):
		return no
	}
	return maybe
}

func compare(x, op, y string) truth {
	switch x = strings.ReplaceAll(x, listed, "*"); {
	case !known(x) || !known(y):
	case op == "=" || op == "==":
		return truthOf(matchGlob(y, x))
	case op == "!=":
		return truthOf(!matchGlob(y, x))
	case op == "=~" && x == "", isSweep(x) && among(op, "=~ -nt -ot"):
		return no
	case x == "0" && strings.Trim(y, "0123456789") == "": // the length of an empty variable
		return truthOf(op == "-le" || among(op, "-eq -ge") && y == "0" || among(op, "-ne -lt") && y != "0")
	}
	return maybe
}
