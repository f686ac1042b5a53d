# The three proposals against Apriori and Eclat. On the study's other twelve datasets the classic
# miners pass their limit on itemsets or rules at the default support, or come close to it.

datasets: [balance, basketball, bolts, house16h, letter, magic, penbased, pollution, quake, stock,
           stulong, vehicle, vowel, wine]
algorithms: [qar-cip-nsga2, mopnar, nigar, apriori, eclat]
seeds: 5
