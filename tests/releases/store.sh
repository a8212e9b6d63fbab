#!/usr/bin/env bash
# Stores small results made by the latest release, for test_releases.py: `tests/releases/store.sh COMMIT`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -C "$here/../.." archive "$1" | tar -x -C "$work"
mkdir "$work/stored" && cd "$work/stored"
export PYTHONPATH=$work/src MLFLOW_TRACKING_URI=sqlite:///$work/mlflow.db
run() { python -m hoverpilot "$@"; }
network='algo.params.policy_kwargs.net_arch=[8]'
small=(steps=2048 algo.envs=16 algo.params.batch_size=64 "$network" schedule.exams=1 schedule.curve_points=2)
short=(exam.duration_s=0.5 exam.window_s=0.5 episodes=1)
tiny=("${small[@]}" "${short[@]}" scorecard=none)

run train out=policy
rm -r policy/{checkpoint.safetensors,flights,failures,curves.json,audit.json,episodes.csv}
run train "${tiny[@]}" algo=sac algo.params.learning_starts=100 out=sac
run train simulator=emulator steps=200 algo.params.n_steps=50 "$network" "${short[@]}" out=link
rm -r link/training_flights
run train -m reward=balanced,smooth "${tiny[@]}" out=sweep
run evaluate policy=sweep/0 simulator=emulator "${short[@]}" out=sweep/link0
run evaluate policy=sweep/1 simulator=emulator "${short[@]}" out=sweep/link1
run train -m seed=0,1 'reward.terms.spin_penalty.ramp={from:0,until:0.5}' "${tiny[@]}" out=ramped
run train resume=ramped/1 steps=3072
run ablate "${tiny[@]}" reward=classic 'vary=[position_penalty.weight]' 'levels=[2]' seeds=1 out=ablation
run search "${tiny[@]}" search.factor=1.5 trials=2 finalists=1 final_seeds=1 hydra/launcher=basic out=search \
    'search.goal={minimize:calm/position_rms_m,at_most:{calm/stick_movement:5}}'
run collect seconds=22 out=flights
run identify flights=flights out=fit
run fly policy=coach simulator=emulator 'simulator.transmitter=[{seconds:9,sticks:[0,1,0.65,0]}]' seconds=2 out=coached
python - <<'PYTHON'
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize
from hoverpilot import sb3
env = VecNormalize(sb3.make_vec_env(16, seed=0))
sb3.save_policy(PPO("MlpPolicy", env, n_steps=16, policy_kwargs={"net_arch": [8]}, seed=0).learn(512), "normalized")
PYTHON
run evaluate policy=normalized "${short[@]}" out=normalized/exam
cat > study.yaml <<YAML
designs: {keen: [reward=aggressive]}
seeds: [0]
collect: null
train: {simulator: twin, overrides: [$(printf '"%s", ' "${tiny[@]}")]}
evaluate: {simulator: emulator, overrides: [$(printf '"%s", ' "${short[@]}")]}
YAML
for stage in plan collect identify train/keen evaluate/keen report; do
    python -m hoverpilot.pipeline study.yaml --out results --stage $stage
done

mkdir docs && cp "$work"/docs/{tutorial,architecture,environment,own-code,routines,search}.md docs
cp -r "$work/conf/reward" designs
find . \( -name '*.png' -o -name '*.gif' -o -name '*.html' -o -name job.log \) -delete
find . \( -name source -o -name .jobs -o -name figures -o -name failures \) -prune -exec rm -r {} +
rm -r {sweep,ramped}/conf search/.*.{lock,turn} results/plan
sed -i "s|$work|/somewhere|g" {sweep,ramped}/multirun.yaml
cp -r . "$here/$1"
