#!/bin/sh
# Written by guardrails install. It hands the event to the guard.
exec '@SCRIPT@' @ARGS@
