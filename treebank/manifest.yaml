# The public data sets that `proppr-parse data fetch` installs. None of them is part of this project.
#
# A file with a `path` is downloaded from the set's `address` plus that path. A file with `trees` is
# cut from the downloaded file `source`: the first and last tree, counting from 1.
version: 1
datasets:
  weibo:
    about: "Chinese Weibo Treebank: 974 unlabelled trees"
    folder: weibo
    address: https://raw.githubusercontent.com/TeamCohen/ProPPR/2e0d978f96c2377ef3d26b80c17f38d2804f496c
    terms: >-
      For research only. The posts' copyright stays with their sources. The treebank may be passed on
      only together with its authors' readme.txt, which this download does not include, so share the
      fetch command and not the files.
    credit: Wang, Kong, Mazaitis and Cohen 2014; posts from Ling et al. 2013
    files:
      - name: all
        path: examples/weibo/all
        sha256: f1f0cccebcbd9aea0b873e83996acef193803c1f6a781f03c0b186fdd8691bc8
      # The split of ProPPR's own example. The paper's split is not available.
      - name: train.conll
        split: train
        source: all
        trees: [1, 674]
        sha256: 30cff7424fd03c75a930b044bf3112fc8840024ace029bfea50f12f3bfc3c1bd
      - name: dev.conll
        split: dev
        source: all
        trees: [675, 824]
        sha256: fbad4f71c2b5a9e8db6709a55436e5b1d6f803cea6f7d4acc6368c6195a5f725
      - name: test.conll
        split: test
        source: all
        trees: [825, 974]
        sha256: faa0464ea0b893bf63ca3b2df9ac17f733bb1cd2fac9382c84fcded371662d40

  tweebank-v2:
    about: "Tweebank v2: 3,550 trees of English tweets"
    folder: treebanks/tweebank-v2
    address: https://raw.githubusercontent.com/Oneplus/Tweebank/2bdd029fb16321c715c00480b7df58df22901e18
    terms: CC BY-NC-SA 4.0
    credit: Liu et al. 2018
    files:
      - name: en-ud-tweet-train.fixed.conllu
        split: train
        path: converted/en-ud-tweet-train.fixed.conllu
        sha256: 074850d9fc4a8606fe43166649ae9c33dc3a84a5fb41e5a597d62cec86d268fd
      - name: en-ud-tweet-dev.fixed.conllu
        split: dev
        path: converted/en-ud-tweet-dev.fixed.conllu
        sha256: c3cc7bc008a8eaba65a4aaa2729c08e1d19ef957cb70bdbdbc0aac98d1aa68ba
      - name: en-ud-tweet-test.fixed.conllu
        split: test
        path: converted/en-ud-tweet-test.fixed.conllu
        sha256: 541838e94ce78d310aac84b1bceaa2c40d90bc8454ed1b76cfdd6be4cbe3eb02

  UD_English-EWT:
    about: "Trees of English web text and reviews"
    folder: treebanks/UD_English-EWT
    address: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb
    terms: CC BY-SA 4.0
    credit: Silveira et al. 2014
    files:
      - name: en_ewt-ud-dev.conllu
        split: dev
        path: en_ewt-ud-dev.conllu
        sha256: 531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6
      - name: en_ewt-ud-test.conllu
        split: test
        path: en_ewt-ud-test.conllu
        sha256: e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd
      - name: LICENSE.txt
        path: LICENSE.txt
        sha256: b3d1b0f4c6ae151f7eb78738f46ebd5ee140f8a7f76501ba26af123140d35ae7

  UD_Chinese-GSDSimp:
    about: "Trees of Chinese Wikipedia"
    folder: treebanks/UD_Chinese-GSDSimp
    address: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSDSimp/eb3aed31ebb170897405ee5cd1db83a1a0b11864
    terms: CC BY-SA 4.0
    credit: Qi and Yasuoka
    files:
      - name: zh_gsdsimp-ud-dev.conllu
        split: dev
        path: zh_gsdsimp-ud-dev.conllu
        sha256: 342a2969df6d6d08bdc25dbc067c93c86ab3099bb054a9921ae7067cbc2c53ad
      - name: zh_gsdsimp-ud-test.conllu
        split: test
        path: zh_gsdsimp-ud-test.conllu
        sha256: 573f59b799b499a920d2d5bdc0e3c1dbd7bcacf86bdece4334ecbd03e21b6150
      - name: LICENSE.txt
        path: LICENSE.txt
        sha256: 899b1804a12ebc090b96339614eede1b64b686721b650a71430b55b5235f7f79

  UD_Chinese-GSD-2016:
    about: "Trees of Chinese Wikipedia in UD version 1, in traditional characters"
    folder: treebanks/UD_Chinese-GSD-2016
    address: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/9eab5182234b0429e5dd738cfe2a5626fef96e58
    terms: CC BY-NC-SA 4.0
    credit: Shen, McDonald and Zeman
    files:
      - name: zh-ud-train.conllu
        split: train
        path: zh-ud-train.conllu
        sha256: 94c1ad7f8f7d545169bafbef367852b965ec5eada13d614d8e8b6b9297ee6d0d
      - name: zh-ud-dev.conllu
        split: dev
        path: zh-ud-dev.conllu
        sha256: 574a2c826fc4207530be65b9cd9d8d9611a9749716ab1e3349ec681b93c7a42f
      - name: README.txt
        path: README.txt
        sha256: 61c089d59f19f529a5017f0be0ed15df4ebf680250be59c3c16d19d4ae4b19c2

  UD_Chinese-PUD:
    about: "Trees of Chinese news and Wikipedia, in traditional characters"
    folder: treebanks/UD_Chinese-PUD
    address: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-PUD/2849afd946a8c01b3e9acdf3e7afa8670cf2777d
    terms: CC BY-SA 3.0
    credit: Google and DFKI; see its README.md
    files:
      - name: zh_pud-ud-test.conllu
        split: test
        path: zh_pud-ud-test.conllu
        sha256: e12582af2e2bbc2e27155ca7dc12b6fc4a037dbc716e1f805d67e34ffb2596b3
      - name: README.md
        path: README.md
        sha256: 4abc2a54f3b38f8da61c9a751f26d8e3292c99461e9e7fe28b6ad545d3fbd4e7
      - name: LICENSE.txt
        path: LICENSE.txt
        sha256: b278eb53fe50b8bb7fa0d90fb8536c35fdcaa80f9d63812cb51db539555d2a89

  UD_Chinese-CFL:
    about: "Trees of essays by learners of Chinese"
    folder: treebanks/UD_Chinese-CFL
    address: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-CFL/c699eaa4603390a6a24314b1952177517cad0546
    terms: CC BY-SA 4.0
    credit: Lee, Leung and Li
    files:
      - name: zh_cfl-ud-test.conllu
        split: test
        path: zh_cfl-ud-test.conllu
        sha256: 5eb666265585bc1cd1a04ea5ca2d94f2ddc6f00b782ae7dfe815e08504879923
      - name: LICENSE.txt
        path: LICENSE.txt
        sha256: 899b1804a12ebc090b96339614eede1b64b686721b650a71430b55b5235f7f79

  UD_Chinese-Beginner:
    about: "Trees of short everyday Chinese sentences"
    folder: treebanks/UD_Chinese-Beginner
    address: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-Beginner/7e443ca8f461d6710817822c13b03cf9ca74fbed
    terms: CC BY-NC-SA 3.0
    credit: Guiller, Huang, Li, Wu, Guillaume, Kahane and Gerdes
    files:
      - name: zh_beginner-ud-test.conllu
        split: test
        path: zh_beginner-ud-test.conllu
        sha256: f9cf5aebf620d370097e7f46c26ac1233f201f923cdb0eb5e70ac0aeafefff41
      - name: LICENSE.txt
        path: LICENSE.txt
        sha256: 8e52de6d28cf096aa72b129e798ff61b716813fba109f78bb4d8b81fcdb8cd4e

  twitter:
    about: "Aspect sentiment in English tweets"
    folder: sentiment/twitter
    address: https://raw.githubusercontent.com/GeneZC/ASGCN/02783d78899ac106d125dd1e3d7fd4c4ae069c59
    terms: No licence is stated. Treat it as for research only.
    credit: Dong et al. 2014; in the form of Zhang, Li and Song 2019
    files:
      - name: train.raw
        split: train
        path: datasets/acl-14-short-data/train.raw
        sha256: d33db1cf553ec0b65c4b503e736f10cb1a810d451ae466f5244724a61c935a8e
      - name: test.raw
        split: test
        path: datasets/acl-14-short-data/test.raw
        sha256: bd93efaf67adc9c06c1f220a4f1e1a1122b5716573e9d62088cab64b1aa465b5

  lap14:
    about: "Aspect sentiment in laptop reviews, SemEval 2014"
    folder: sentiment/lap14
    address: https://raw.githubusercontent.com/GeneZC/ASGCN/02783d78899ac106d125dd1e3d7fd4c4ae069c59
    terms: No licence is stated. Treat it as for research only.
    credit: Pontiki et al. 2014; in the form of Zhang, Li and Song 2019
    files:
      - name: train.raw
        split: train
        path: datasets/semeval14/laptop_train.raw
        sha256: d6a7506d35273b7c21c23142f2631b9176b05a71d519d6e7231be106b881defc
      - name: test.raw
        split: test
        path: datasets/semeval14/laptop_test.raw
        sha256: 991c33cac376ac571564006b23e525132871fa70535992a22bda38574768ae0c

  rest14:
    about: "Aspect sentiment in restaurant reviews, SemEval 2014"
    folder: sentiment/rest14
    address: https://raw.githubusercontent.com/GeneZC/ASGCN/02783d78899ac106d125dd1e3d7fd4c4ae069c59
    terms: No licence is stated. Treat it as for research only.
    credit: Pontiki et al. 2014; in the form of Zhang, Li and Song 2019
    files:
      - name: train.raw
        split: train
        path: datasets/semeval14/restaurant_train.raw
        sha256: 179e03965ad30f9c6348b5eb3ea0f285fd6952c7914489c5539ed65ffef5c66a
      - name: test.raw
        split: test
        path: datasets/semeval14/restaurant_test.raw
        sha256: 9492e95146e4f650da5109a2a2da4ae9e3f2440b7fccadac2100b3c2bd9dee0a

  rest15:
    about: "Aspect sentiment in restaurant reviews, SemEval 2015"
    folder: sentiment/rest15
    address: https://raw.githubusercontent.com/GeneZC/ASGCN/02783d78899ac106d125dd1e3d7fd4c4ae069c59
    terms: No licence is stated. Treat it as for research only.
    credit: Pontiki et al. 2015; in the form of Zhang, Li and Song 2019
    files:
      - name: train.raw
        split: train
        path: datasets/semeval15/restaurant_train.raw
        sha256: e825c313ff424a7490b01fc4eafc648dc360a2511c60c8239349fb7711dc21c9
      - name: test.raw
        split: test
        path: datasets/semeval15/restaurant_test.raw
        sha256: f0f881e981b34b791a542e192d8ca241e3bd5e736f237a5e6bd82689bf2628ec

  rest16:
    about: "Aspect sentiment in restaurant reviews, SemEval 2016"
    folder: sentiment/rest16
    address: https://raw.githubusercontent.com/GeneZC/ASGCN/02783d78899ac106d125dd1e3d7fd4c4ae069c59
    terms: No licence is stated. Treat it as for research only.
    credit: Pontiki et al. 2016; in the form of Zhang, Li and Song 2019
    files:
      - name: train.raw
        split: train
        path: datasets/semeval16/restaurant_train.raw
        sha256: aa0c3eec532a101f7fac920c48608d61249011cf230803546ab4ac44a9f02194
      - name: test.raw
        split: test
        path: datasets/semeval16/restaurant_test.raw
        sha256: 8130723fd400bd7c8bbc91496a6d42464392de5805be1faf45d64f7d872647e1

  diaasq:
    about: "Aspect sentiment in Chinese microblog threads about phones"
    folder: sentiment/diaasq
    address: https://raw.githubusercontent.com/unikcc/DiaASQ/a7e3e35b07ca618f8e72d0e59b2ee38e860e45ac
    terms: MIT
    credit: Li et al. 2023
    files:
      - name: train.json
        split: train
        path: data/dataset/jsons_zh/train.json
        sha256: 2e41626c1ef91c7b1f3f2f09c0e4b80815ffe53bfecb90f266ee081ebe4c303f
      - name: valid.json
        split: dev
        path: data/dataset/jsons_zh/valid.json
        sha256: c18a6df946adee8d801c1f01ee293ccfea7366526e1e5e6596689824dc3f88f5
      - name: test.json
        split: test
        path: data/dataset/jsons_zh/test.json
        sha256: 5daabf3ac855764600e88b489db1116cb57f9ec20238f1bf5b6c34affed02428

  dimabsa:
    about: "Aspects and opinions in Chinese restaurant reviews"
    folder: opinions/dimabsa
    address: https://raw.githubusercontent.com/NYCU-NLP/SIGHAN2024-dimABSA/d20cd4ede2a4e41a50a9760d099c24de52177692
    terms: No licence is stated. Treat it as for research only.
    credit: Lee, Yu, Wang and Liao 2024
    files:
      - name: SIGHAN2024_dimABSA_TrainingSet1_Simplified.json
        split: train
        path: DataSets/dimABSA2024/Simplified/SIGHAN2024_dimABSA_TrainingSet1_Simplified.json
        sha256: 86e06bd6fa7b0c4df1c3ea1920eeebd62cc59d640396a00a3cb052d370e489f3
      - name: SIGHAN2024_dimABSA_TrainingSet2_Simplified.json
        split: train2
        path: DataSets/dimABSA2024/Simplified/SIGHAN2024_dimABSA_TrainingSet2_Simplified.json
        sha256: e35b6f839d07c6d7e384ed24d1612dc84c546f178dac16f21cfb6dc4967c5d2b
      - name: SIGHAN2024_dimABSA_Testing_Task2+3_Simplified.txt
        split: test
        path: DataSets/dimABSA2024/Simplified/SIGHAN2024_dimABSA_Testing_Task2%2B3_Simplified.txt
        sha256: 5053608647d06ad88ce21a2aecbef0e29dc58a8220f921561d39d4e9cf86fe28
      - name: SIGHAN2024_dimABSA_Testing_Task2+3_Simplified_truth.txt
        split: truth
        path: DataSets/dimABSA2024/Simplified/SIGHAN2024_dimABSA_Testing_Task2%2B3_Simplified_truth.txt
        sha256: 67fdf95078026e0a45cb12b2f83f2d073c36e9c3a8f73d1daacf134f42d3c000

  ntusd:
    about: "Positive and negative Chinese words, traditional, in Big5"
    folder: lexicons/ntusd
    address: https://raw.githubusercontent.com/ntunlplab/NTUSD/a25ab90f13e483d0786230ac3e016858176f54bd
    terms: MIT
    credit: Ku and Chen 2007
    files:
      - name: 正面詞無重複_9365詞.txt
        split: positive
        path: data/%E6%AD%A3%E9%9D%A2%E8%A9%9E%E7%84%A1%E9%87%8D%E8%A4%87_9365%E8%A9%9E.txt
        sha256: dfd9529685fb16fda17bf71b017774aafa399d6535aa0de538fac66d3eb8317b
      - name: 負面詞無重複_11230詞.txt
        split: negative
        path: data/%E8%B2%A0%E9%9D%A2%E8%A9%9E%E7%84%A1%E9%87%8D%E8%A4%87_11230%E8%A9%9E.txt
        sha256: dbb3a5add5da9d58f82eb67dbae8b470fbb656e48a2bd72580983a97f50374dc
