#!/bin/sh
echo 'Run /state-load to pick up earlier work.'
