"""The `ensemble` classifier: any models on any encoders, each trained several times over."""

from dataclasses import asdict, replace
from typing import Any

from dnabarcode.api import Arrays, Classifier, NetworkShape, Scorer, State, TrainingSet, nest, unnest
from dnabarcode_neural.design import Design, parts
from dnabarcode_neural.devices import CPU, choose_device
from dnabarcode_neural.folding import FoldedMembers
from dnabarcode_neural.plan import Plan, default_members, pace_of
from dnabarcode_neural.recipe import Schedule, Specimens
from dnabarcode_neural.scoring import EnsembleScorer, Members, PlainMembers
from dnabarcode_neural.training import Job, Pulse, side_by_side, train_members

DEFAULT_MODEL = "cnn1"
DEFAULT_ENCODER = "2mer-p"
SHORT_RUN = 100
"""A training of fewer steps than this, all members counted, is over too soon to be worth a forecast."""


class Ensemble(Classifier):
    @property
    def names(self) -> list[str]:
        """Each design as `MODEL:ENCODER`."""
        settings = self.run.settings
        encoder = settings.encoder or DEFAULT_ENCODER
        models = settings.models or [DEFAULT_MODEL]
        return list(dict.fromkeys(name if ":" in name else f"{name}:{encoder}" for name in models))

    @property
    def needs_columns(self) -> bool:
        # This is asked first, and a missing device is better told before the library is built.
        choose_device(self.run.device)
        return any(parts(name, self.run)[1].needs_columns for name in self.names)

    def fit(self, data: TrainingSet) -> State:
        plans = [self.plan(name, data) for name in self.names]  # Any refusal comes before any training.
        arrays: Arrays = {}
        designs: dict[str, Any] = {}
        for plan in plans:
            design = plan.design
            for member, weights in enumerate(self._train(plan, data.rehearsal)):
                arrays |= nest(f"{design.name}/{member}", weights)
            designs[design.name] = {
                "members": plan.members,
                "epochs": plan.job.schedule.epochs,
                "shape": asdict(design.shape),
                "sizes": design.sizes,
            }
        return State(arrays, designs)

    def restore(self, state: State) -> Scorer:
        models: dict[str, Members] = {}
        for name, saved in state.values.items():
            design = Design(name, *parts(name, self.run), NetworkShape(**saved["shape"]), saved["sizes"])
            networks = [design.trained(unnest(f"{name}/{member}", state.arrays)) for member in range(saved["members"])]
            # A table costs so little that only a GPU asked for by name takes its place.
            folded = design.has_contexts and self.run.device in ("auto", "cpu")
            models[name] = FoldedMembers(design, networks) if folded else PlainMembers(design, networks, self.run)
        return EnsembleScorer(models)

    def plan(self, name: str, data: TrainingSet) -> Plan:
        settings, species = self.run.settings, data.taxonomy.species
        design = Design.of(name, self.run, data.reads, species)
        specimens = Specimens(data.reads, data.species, data.copies)
        if design.shape.paper:
            schedule = Schedule.of_paper(specimens, settings.epochs)
        else:
            schedule = Schedule.default(specimens, settings.epochs, pace_of(design))
        members = settings.members or default_members(design)
        if data.rehearsal:
            members = min(members, 2)
        job = Job(self.run, name, specimens, species, schedule, Pulse())
        return Plan.of(job, design, members)

    def _train(self, plan: Plan, rehearsal: bool) -> list[Arrays]:
        """The weights of each member, going on from those that an earlier run finished."""
        run, name, steps = self.run, plan.design.name, plan.job.schedule.steps
        checkpoints = run.checkpoints.within(name)
        done = {member: arrays for member in range(plan.members) if (arrays := checkpoints.get(str(member)))}
        left = [member for member in range(plan.members) if member not in done]
        if done:
            run.monitor.note(f"Going on from {len(done)} finished of {plan.members} x {name}")
        if len(left) * steps >= SHORT_RUN and not rehearsal and not run.cluster:
            run.monitor.note(plan.summary(left))

        groups, alone = plan.groups(left), not side_by_side(plan.design, plan.device)
        spread = replace(run, threads=plan.at_once) if plan.device == CPU and not alone else run
        with run.monitor.progress(f"{'Rehearsing' if rehearsal else 'Training'} {name}", len(left) * steps) as advance:
            job = replace(plan.job, pulse=Pulse(advance))
            try:
                for group, trained in zip(groups, spread.map(train_members, job, groups, alone=alone), strict=True):
                    for member, arrays in zip(group, trained, strict=True):
                        checkpoints.put(str(member), arrays)
                        done[member] = arrays
                    if run.cluster:
                        advance(len(group) * steps)
            finally:
                job.pulse.stopped.set()  # After Ctrl-C or an error, the other threads need not finish their members.
        return [done[member] for member in range(plan.members)]
