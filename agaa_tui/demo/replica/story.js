// Plays the demo's story, and tells the server of the progress that belongs in each task.md.

replica.play = ({ conversations: threads }) => {
  replica.follow = true;
  replica.mount({ conversations: threads });
  replica.onStep = ({ task }, id) => {
    if (task !== undefined) fetch(`/progress/${id}/${task}`, { method: "POST" });
  };
  for (const { id, steps } of threads) replica.queue(steps, id);
};
