#!/bin/sh
# Written by guardrails schedule. Your crontab runs it.
export '@ENVIRONMENT@'
exec '@COMMAND@'
