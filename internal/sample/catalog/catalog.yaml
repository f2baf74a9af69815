# What a player's own token may do besides read.
playerMay: [remove]

containers:
  - {id: bag, capacity: 200}
  - {id: bank, capacity: 2000}
