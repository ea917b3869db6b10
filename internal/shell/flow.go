package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Every branch is taken to run, because the hook cannot know which one will.
// Conditions matter only for what they leave in variables and the directory.

type exit int

const (
	carriesOn exit = iota
	leavesBlock
	leavesShell
)

// result is what a statement leaves for those around it.
type result struct {
	out             string
	exit            exit
	isTest          bool     // it may well fail; other commands are taken to succeed
	ifTrue, ifFalse []string // variables that cannot be empty after success, and after failure
	strandedIn      string   // where the shell stays if a doubtful cd fails
}

type function struct {
	body       *syntax.Stmt
	text       string
	running    bool
	forks      int // the analysis's counts when it was entered
	conditions int
	locals     []change
}

// output gathers what the statements of a list print.
type output struct{ pieces []string }

func (o *output) add(out string) {
	if n := len(o.pieces); out != "" && (n == 0 || out != unknownLine || o.pieces[n-1] != out) {
		o.pieces = append(o.pieces, out)
	}
}

func (o *output) String() string { return strings.Join(o.pieces, "") }

func (a *Analysis) list(stmts []*syntax.Stmt) result {
	var last result
	var out output
	ending := carriesOn
	for i, stmt := range stmts {
		last = a.stmt(stmt)
		if a.depth == 0 && strings.Contains(last.out, token) {
			a.source = a.fragment(stmt) // for the fact that the token is printed
		}
		out.add(last.out)
		ending = max(ending, last.exit)
		switch {
		case i == len(stmts)-1:
		case a.isOn(keyErrexit):
			if _, chained := stmt.Cmd.(*syntax.BinaryCmd); !chained {
				a.assume(last.ifTrue)
			}
		case last.strandedIn != "":
			a.set(keyDir, a.lookup(keyDir).or(variable{values: []string{last.strandedIn}}).values...)
		}
	}
	last.out, last.exit = out.String(), ending
	return last
}

func (a *Analysis) stmt(s *syntax.Stmt) (r result) {
	if s == nil || !a.enter() {
		return r
	}
	defer a.leave()
	outer := a.source
	if _, chained := s.Cmd.(*syntax.BinaryCmd); chained {
		a.depth-- // a chain or a pipeline is not a level of nesting
		defer func() { a.depth++ }()
	} else {
		a.source = a.fragment(s)
	}
	if s.Background || s.Coprocess || s.Disown {
		a.subshell(func() {
			a.forks++
			r.out = a.redirected(s).out
		})
	} else {
		r = a.redirected(s)
	}
	a.source = outer
	if s.Negated {
		r.ifTrue, r.ifFalse, r.isTest = r.ifFalse, r.ifTrue, true
	}
	return r
}

func (a *Analysis) redirected(s *syntax.Stmt) (r result) {
	a.eachWorld(func() {
		outerStdin := a.stdin
		sink := a.redirects(s.Redirs)
		now := a.command(s.Cmd)
		now.out = a.deliver(sink, now.out)
		a.stdin = outerStdin
		if a.world > 0 {
			now.out = r.out + now.out
			now.ifTrue, now.ifFalse = append(now.ifTrue, r.ifTrue...), append(now.ifFalse, r.ifFalse...)
		}
		r = now
	})
	return r
}

func (a *Analysis) command(cmd syntax.Command) (r result) {
	switch c := cmd.(type) {
	case nil:
		r.out = a.stdin // as in $(< file)
	case *syntax.CallExpr:
		return a.call(c)
	case *syntax.BinaryCmd:
		if isPipe(c.Op) {
			return a.pipeline(c)
		}
		return a.chain(c)
	case *syntax.Block:
		return a.list(c.Stmts)
	case *syntax.Subshell:
		r.out = a.captured(c.Stmts)
	case *syntax.IfClause:
		return a.ifClause(c)
	case *syntax.CaseClause:
		return a.caseClause(c)
	case *syntax.ForClause:
		return a.forClause(c)
	case *syntax.WhileClause:
		return a.whileClause(c)
	case *syntax.FuncDecl:
		return a.define(c)
	case *syntax.DeclClause:
		a.declare(c)
	case *syntax.TestClause:
		return a.tested(a.testExpr(c.X))
	case *syntax.TimeClause:
		return a.stmt(c.Stmt)
	case *syntax.CoprocClause:
		a.subshell(func() { a.stmt(c.Stmt) })
	default:
		a.conditions++
		r.isTest = true
		a.nested(cmd)
	}
	return r
}

// nested runs the statements inside a node whose own meaning does not matter,
// and forgets the variables that its arithmetic assigns.
func (a *Analysis) nested(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		var assigned syntax.ArithmExpr
		switch n := n.(type) {
		case *syntax.CmdSubst:
			a.captured(n.Stmts)
			return false
		case *syntax.Stmt:
			a.print(a.stmt(n).out)
			return false
		case *syntax.BinaryArithm:
			if op := n.Op.String(); strings.HasSuffix(op, "=") && !among(op, "== != <= >=") {
				assigned = n.X
			}
		case *syntax.UnaryArithm:
			assigned = n.X
		}
		if word, ok := assigned.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			a.set(word.Lit(), unknown)
		}
		return true
	})
}

// captured runs statements in a subshell and returns what they print.
func (a *Analysis) captured(stmts []*syntax.Stmt) (out string) {
	a.subshell(func() { out = a.withTraps(func() string { return a.list(stmts).out }) })
	return out
}

// withTraps runs a shell's commands, and then the traps that they set: by then
// the variables that a clean-up uses have their values.
func (a *Analysis) withTraps(commands func() string) string {
	if a.isOn(keyTraps) {
		a.set(keyTraps, unset)
	}
	out := commands()
	if a.isOn(keyTraps) {
		for _, traps := range a.lookup(keyTraps).values {
			for _, trap := range elements(traps) {
				out += a.script(trap).out
			}
		}
	}
	return out
}

func (a *Analysis) define(c *syntax.FuncDecl) result {
	names := c.Names
	if c.Name != nil {
		names = []*syntax.Lit{c.Name}
	}
	if len(names) == 0 {
		return a.stmt(c.Body) // zsh runs an anonymous function at once
	}
	if a.functions == nil {
		a.functions = map[string]*function{}
	}
	for _, name := range names {
		a.functions[name.Value] = &function{body: c.Body, text: a.text}
	}
	return result{}
}

func (a *Analysis) callFunction(f *function, args []string) result {
	if f.running {
		if a.forks > f.forks && a.conditions == f.conditions {
			a.note("@fork-bomb", args[0])
		}
		return result{out: unknownLine}
	}
	f.running, f.forks, f.conditions = true, a.forks, a.conditions
	f.locals = []change{{keyArguments, a.lookup(keyArguments)}}
	a.set(keyArguments, array(args[1:]))
	caller := a.function
	a.function = f
	r := a.parsed(f.text, []*syntax.Stmt{f.body})
	a.function, f.running = caller, false
	for _, local := range slices.Backward(f.locals) {
		a.put(local.name, local.old)
	}
	if r.exit == leavesBlock {
		r.exit = carriesOn
	}
	return r
}
