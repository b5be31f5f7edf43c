"""An SIR epidemic in Mesa (pip install mesa), on a layered population of Kenya. Needs the countries extra."""

import mesa

import stcm


class Person(mesa.Agent):
    def __init__(self, model, node):
        super().__init__(model)
        self.node, self.age, self.state = node, model.graph.nodes[node]["age"], "susceptible"

    def spread(self):
        for node, contact in self.model.graph[self.node].items():
            other, risk = self.model.people[node], self.model.risks[contact["layer"]] * contact.get("weight", 1)
            if other.state == "susceptible" and self.random.random() < risk:
                other.state = "infectious"
        if self.random.random() < 0.2:
            self.state = "recovered"


class Epidemic(mesa.Model):
    def __init__(self, network, risks):
        super().__init__(rng=1)
        self.graph, self.risks = network.to_networkx(), risks
        self.people = {node: Person(self, node) for node in self.graph}
        for person in self.random.sample(list(self.agents), 20):
            person.state = "infectious"

    def step(self):
        infectious = self.agents.select(lambda person: person.state == "infectious")
        infectious.shuffle_do("spread")
        self.running = len(infectious) > 0


network = stcm.fit_country("Kenya", [0, 5, 20, 65], layers=True).sample(2000, seed=1)
for name, school in {"Schools open": 0.02, "Schools closed": 0}.items():
    epidemic = Epidemic(network, {"home": 0.04, "school": school, "work": 0.01, "community": 0.005})
    epidemic.run_model()
    print(f"{name}: {sum(person.state == 'recovered' for person in epidemic.agents) / network.n:.1%} infected")
