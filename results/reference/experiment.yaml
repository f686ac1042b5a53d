format: 1
name: quickstart
versions:
  qarmine: 0.1.0
  python: 3.11.7
  numpy: 2.4.6
  numba: 0.68.1
datasets:
- name: balance
  checksum: ddeaf26074cf383d
  rows: 437
  real: 0
  integer: 4
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 188
  test_checksum: 1e12674f670c6223
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together: []
    apart: []
  fingerprint:
    columns: 3241e02b82ec7909
    rows: d07036d8e46d1b5c
    repeated_share: 0.0
    sample: 001d422c003fdc4c0053ec5c00e7277f00f15aee02081200020b87f7027fda9c02ce3756033428c703442f220496455704bed3ea04e5d7f5055d527c0593df5a05c9c40a05d91f19062df09d064836f806c9db1f06e2cf1b06ed40a10704c0930747bccc07628ec207bc13080806dd9b088d57850a00dd1e0aab94020ab7dfa80ac36d510ad1e8fb0b08a7580b7e023f0d19deea0d50f5700d849e5a0e11cb690e25a0e50eb5a7020eda99770f19b55c107d620810efb34d1153b13812f160b7132807a313977ba814b109551507d41915e39eba1602a0c41615c4dc16be543116de750217367a9a175f26c3179a9e801998e2441a81e87b1a8c00e81b7822d81b9f4f301ba3b2671bbe82c01dc9162a1dd467d31e0c2fc61e2ed3981e7ff6971edf70011eee19d01f1f88791f8dd36720707db92072c6be20a1097420bbeb5c20bc295020d65fcb2100f56121dd2934225babf8226128d1228f6aac230f077f234e70d724255a7824f18cb02536c49a256240cd25a9991425f7d6672657df4a26d97cc127b7592827d7b88e27fe465a2816419a2821ba2b288b27682a06d6a22a0c5f762a7e1cb12a86df3a2aa327672aaf90e52afa4cb82b115abd2b17b1842b4e8cf92b643cc92b711cc72baed39d2d6a926b2dddf6e92de424002e9e6bdd2f26d2472f2dbd252fc5fb0b2fcec1a02fd5f5c530bc42d53103b6323163bd54
  has_test_file: false
  planted: null
- name: wine
  checksum: d2fd223ba581579d
  rows: 125
  real: 11
  integer: 2
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 53
  test_checksum: 0db0e317c4991eeb
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together: []
    apart: []
  fingerprint:
    columns: f1636cfa51991b30
    rows: 5d4da5d12b4ba76c
    repeated_share: 0.0
    sample: 0393020305cc22ed062f601807702820082b888708f4dfe30a1e9d3a0bee427c0d1a4ea1138da553150be8c0153b49da153f242117ccde221da771621f18a17d2036fb67213c54dc21a139e622dccd9922e72f5b2447833d24f12da027adca6d286b168928a64dd12c590d242e6b77d72efd3c2530ea3272310a51d1328258f632bb712b36395c0936e5c73f3795a47b37e9bddd384e157f39576fe93ad9f4013bd2ed4c3cb16bd83f2bf1f9406863ae413e007741ffbaa94533640645e612714770b4ab47984b2448c67d894a33a1444a8006f34cb9af434e71f93c4f90d1e6519dd54752e0bea953065320531042a4597ed8a85a9f90015b32f2055ba8859e5cfda1115f752d2b61a1f9e561ba25356461a1db646ea23e647b5939650ff1bd655bd37766d3edd866ee490668f7069e6b0abe7b71d55a90727e39db74260b8b76a962387710cbd07805c226797de2447a76d6727c3b7a687c6d08f77e0ca36e7e78854581633e83817d568e81842a028197931f8b0f5f6e8bbe2dc78cdd81a98d4a3e358f5d4cd591d0324594ce8dbb94ea4b47958c978895adb3ca999c103b9a72b9909b8faef89c6587449d8f9b0c9f4f9dfa9f8e5e25a06a9754a0a5bccea23bef2fa312bb57a32f135fa4ec82b4a9bee595ab18c3c5b17c3529b261038cb30fde39b690d4e6b7640eddb7ba56e4ba0341a7ba5ba578baad0ba8baff69a7
  has_test_file: false
  planted: null
- name: wdbc
  checksum: 9e9a65b2efa3b1cb
  rows: 398
  real: 30
  integer: 0
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 171
  test_checksum: 732f941ed3f765dc
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together: []
    apart: []
  fingerprint:
    columns: 4101a69266300db9
    rows: c1b42aaaee74e691
    repeated_share: 0.0
    sample: 007d5edf01c4276c01c8436c01d3e01901ddc1ba01eeb86d02075293029ac76202cf149502ed8b2f030940bd036498f8037c33fb038dee2003ac136e043b4c98049b3ff004c252ce0522dc8d052ab54c05829fe70698da8b06e660c80798c7bc08a0362208e50873091ab9320924371a092e4a93095e1f6609b1a4710b117d020b8b7ae50bf6f2c60c0eef890c58929f0cf11ef10d8fe0340dba00600df2261a0e2a73ce0e4a26780ea4f6750ece5c180f88ffc90f9c27660ff094dd1068f342108bfb4b10cd444c11657d9311a74fe111d80d611204de071236d94e1313cb5613197ede13316a1c135cc0c4139a5d3d1488b0db150e30ea1526ae57168b134f16d3c3be16ea2cbf16f52ab0176ab14e18ac0a7718e124bd192bf9d21ab9f1e91b3f7b601c0ca4041c1e8bce1c23ceef1cfc44701cfc69f51cfdd5f01deaaca21e717dd71e831dba1e9d74cf1eb342ed1f11e8481f2b36f11fe2ab9b204062e32101d855214df6dd2169c8e121be05e821c88e2d220c4d4b2218578c2279d05822d2d89f2385552523c3f6ba243a7293252fffb525a15acc260bdff42616bb5b27cb0cc227e1f211284338812855a4d328793a5f2958fb31297157d2297746b429bdd83a29d8385f2b397e782bb469782c4561452c58e5932c9b21c82cb848fa2cb854c42ce77e6c2d2509702d608ddd2d670f5a2d96d6cf2f4cfd582fd3afac
  has_test_file: false
  planted: null
- name: sonar
  checksum: 047598369b8a80fa
  rows: 146
  real: 60
  integer: 0
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 62
  test_checksum: 8731d5147e1751a1
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together: []
    apart: []
  fingerprint:
    columns: ba387b6398303e9f
    rows: ce7a927f01335bc5
    repeated_share: 0.0
    sample: 0080491700820c9f00c2377004467138044ab73b065f78420a034dff0a166f3a0b5a2f790d8225aa0e34c3aa0e388f4410d1e4451205859b13e73bc91409f67f1503f08018952a5319c3c3511b730f8b1b9355291cae15911ce31ac51dd8b0931e54a4fa1f42a87e213f16322565701625d8b383261067dc272c84e129cf8d602a9c6dd42df17d2e2e55c0293048483f31b1a49c32046b7032d3736a341fe7903451136d345b83eb34c349023518021d35d1839635f977b23693b25936cd479636da76533a67fa113d932d6c45cdc9524a62682e4b3eb2e84ca8a4644f1643f64fdaa26e505073ae526402095a2bb7d75a6027e05ad94f925ad9a7d65bc4e8ea5d09cbe4600aeb92618fe27566ab51826752a0ac694332c16a0a43636a594ba26d4e57866e3db0e26fac934f73bb27f4740cec2374591ff674bb1f0e751c10117527ddf6776add07785e34e079d8600f7ad7c5257bf26f717d15f2037ece8d5a7f345a5f7f6c5bfe808c6521835a58fa83d91e8584ee2c9a856aeeb587d55f6d87dd0f0b888740968958bb7e8d2340708d54294b8dded7298e7b4d9c8eb23d9b8f9eaf788fc0f66590eeee1992a8057792c55de49a2819ee9ab43fd69acc62d89adca6509b40b7829d33f74b9d9280239e76d025a0ec1626a2e1fbdba37bc6bfa4a41028a4e3b592a6d532f1a80430d2a83b6591a90d2fe0b17809f4b2401542
  has_test_file: false
  planted: null
- name: ionosphere
  checksum: 1676bbb67e9f2393
  rows: 246
  real: 32
  integer: 1
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 105
  test_checksum: a66d55dc50d1484a
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together: []
    apart: []
  fingerprint:
    columns: 5294b708efca10d5
    rows: 914842274a596878
    repeated_share: 0.0057
    sample: 0021899000d6499e02d0a44f0328ff54034850900448488c0464e9de046593bb04e3c83f04e8302604fd0568057ac98805c534eb070b882c07c5c99f07f4e6cc0944e1f909ac2cef0b23513f0bf1ff2c10879e59119769f91238739f140a5f821488af87162306e116c3014d16d4db881802eed218a032c61ac1541d1c3bf3e31c6e502a1caafc1a1ec963da1ef9d4fd1f9fcd012009ab352160dc2321f5c02321fc46822213d3cb2345666d23908184245ef08b2539c24a26577c2527a592a828ea9c19295c0e0029e054e62bb607132bd6b5f22c95f82d2cfdbfc12e493c632ed0d2d0302b02cd31c28e6a3250693133918fea33a5038235a59145395318163a2ac02d3b76e8673c30a7b33cbccf1f3dec9c6d3f24637d3f6135443f8caf083fa29bbd40c4c787421739d242f99223442204e044cd20a04552fd6a4667dbd3468119ac4687838346b28d3e472a5f3748f8f5ad4940d7154957ce1c4a7fdbd94c938dc34e2f4ef64e916d8a50c2eb905156c9ca521a2a3a5262381c52acd7dc5455749c548f7a4d54cdde18566a084056bd79d156e1629f570c954358a68155591505855b6e05575ba807e55be11f345c41e8805c6a4bed5dd3b7e05dfb783b5e164b735fad56016040940b60879e9e612fc622615e806661e171d863c351a763cc8865641242f26619781266403b67671db32f672c37e567648382679f8ed7
  has_test_file: false
  planted: null
- name: vehicle
  checksum: 459f01b49a5d076f
  rows: 592
  real: 0
  integer: 18
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 254
  test_checksum: a213ea05c7951636
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together: []
    apart: []
  fingerprint:
    columns: dbb0b946165c44aa
    rows: 7587a984a5770107
    repeated_share: 0.0
    sample: 0021a71600a4c9e40151d58d01d0a3ee01de3e2c01e9bce2022ea2bd0269afb902b05ae5030ec009031348d0033ee1e003cb5af103cc7de004cb52bf04cf928c05041e7605aa110f05b8209f05e3e06506325e030683f3150848a68a088cef2808e6a6f609125b0409ef90bf0a21e4f50aa653dd0ae6ca200b79105b0ba2a6510bf8b7e90c2d3bfb0c3ad5ad0c44d7510d3626d40d501c290d8aff7d0d928ee50dccbc2d0dd33be80e2390210e47f5e00e6fa78e0e837b0a0f530e2a0f5a0dee101c98f810854f1310ab7cd010ac7f5610d0a1e8111b935f1128000f1159db691194d5d01209107d120bbe741254871613129f90133287dd135fe42b14cacac014dc248e151d3c59153883bc1542854915b93f3f15bfdc8815c5915d15d5229016c1ea6918b99cef18e8bfa6190d001f19367ac4193bce33195406b7198a4e9e19f0d8d11a8103231b0e96921b595de01c51f9a81c9e37de1d338f1a1d51afba1d81b6311dbbfe6f1dfcfff11e0d9e031e64b2741e73a7b91ebb10d31ee729551f5ed98b1f8bd9cb1fb8a0052076b220207e2bb92121564921ca5b16221cae3522e655532397e0462494d270252a4e5025bcaa10261ec886265f315c269b2bff26a96f8d26c0c6d727d322ac27d965e727f496462822e71a282629b5287636f02878a3ce289162c228e477b12985ff8d299c9e0129e93aed2a192a6f2ab4f553
  has_test_file: false
  planted: null
- name: vowel
  checksum: cc1fde6309946414
  rows: 693
  real: 10
  integer: 3
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 297
  test_checksum: 7b2dc11628ddc80f
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together: []
    apart:
    - the rows look like a series, whose end a `test` file can hold out
  fingerprint:
    columns: 8f1d6a5dfb1b7b0a
    rows: b4c22e50049fb6e6
    repeated_share: 0.0
    sample: 0002b79200397cf70094465300ed34c80168efea01a6920801c6090501ede52a01fea55a020873a1020ab04702e4f51b02ffc20f032c9bfd036e546303958eaf0396f88203a8f2cd03debdfb0497207606958056069a112d07013e30073d9982086ce2e608a879c808c806a508f122a7090fa2390915e7b60978c1fa09802973098de6aa09eb171f0a6d8f040aba01910abc0c1e0af72a120b6fa76d0c13defb0c517b780ca1b6350ccea9ba0d14d75d0d21a98b0da28f8a0db7fa060e1e51510e2733380e3187890e7233580e920b480ee9b21e0f8061260fad233b0fbc9f3b101429f3105a5d7e10867db210cf04d110d11e991120754f1143c8c811cecdc711e74c13125ff43c12dfb6021327573014ab039f14c5582215205d31160ee2e316859e371722589617bdfab2182e2f8c18d2199318e94e8c1a01e3431a522a721a8eb3391aaff5cb1ba04d121ba360901bac20e01c018b7c1c66734b1c66e11e1cd4b9151ced2b201d4228191dc0220f1e5072331ed233b31ef636131f7095a01f94a7f4200d3dce205d5dcf207bef5320cae77220d019a920db00b4211b872221965bc821b4661522650f232265dde0226b583a2272992e22b26bc3232e04e92341558e237df21223ca246923e8520823f40950240ccaa3241f33bc247af9b824aa1316257c8c0c263e3ab62650922b26758c5f272a8d4d273b142e273ec6de
  has_test_file: false
  planted: null
- name: segment
  checksum: 62a40fd756289a95
  rows: 1617
  real: 16
  integer: 3
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 693
  test_checksum: cf71fcd5e1963fd9
  blanks: null
  fold_of: null
  fold: null
  group: null
  split:
    together:
    - duplicate rows
    apart: []
  fingerprint:
    columns: 03e74d196017f421
    rows: 8d4ae6fd16b456cb
    repeated_share: 0.1931
    sample: 002717010066e4560085b83600c094e700e641b40118a66d011b240c014beab701525a8501798acc018f182401bb7b0a01d92612020e4925023b2ebb0257c5ef02fcf7cf02ff9516033b115003b7048903b8e55003bca98103cd91a103d676a70400a30d041a8a3d042f8fd50435eea8043d12040457bd580479e70204d60c65050c3192054f4680055bd81b056c3fff056e794205a1613705a5170105b9117305d5bee905e8576c065f7a06067ef505068680d606aa5ca706b3daeb06c9dc3306d27ba406ee337b06f3cc03073bf5f90740a65a07498e50074b70960775b922078657e6078866c207b07ab107daf44f07e3417c08135f39082a150908551dbd08645633087b06b108ebfa15094c0a230971e6fa09a4217909ab2df509c0444509cbab6c09e7285c09f00b5609f75a6309f95bdd0a01e53c0a10e19e0a1ba6af0a2d78080a333bd60a35046a0a3f8e170a48469a0a9805840ab4c3b10acaeef90ad6ac070ae7a6370ae8e98d0af58ede0b21c34c0b3604460b3d81830b499e110b5eab960b7253f20b77fc860b85edac0b8ef7290bb4f3c80bc9805d0bd8eb580bdef51e0be5f6c20bf7763d0ca38ade0cb4f4440cdf456e0ce258980cfaa9840d0f4afd0d1429490d3d651f0d4fe39c0d52b8350d89f5760da0d80c0daabccc0db1952f0db3c18d0dfa212e0e18ba250e18d84f0e1d7e9a0e6102eb0e68807d
  has_test_file: false
  planted: null
algorithms:
- label: qar-cip-nsga2
  name: qar-cip-nsga2
  revision: '1'
  reconstruction: false
  parameters:
    mutation_probability: 0.1
    amplitude_factor: 2.0
    population_size: 100
    n_objectives: 3
    restart_threshold: 5.0
  swept: []
  budget:
    evaluations: 50000
    seconds: null
  ranks_rules: false
  citation: D. Martín, A. Rosete, J. Alcalá-Fdez and F. Herrera, Information Sciences
    258 (2014) 1–28.
- label: nsga2
  name: nsga2
  revision: '1'
  reconstruction: true
  parameters:
    mutation_probability: 0.1
    amplitude_factor: 2.0
    population_size: 100
    n_objectives: 3
  swept: []
  budget:
    evaluations: 50000
    seconds: null
  ranks_rules: false
  citation: K. Deb, A. Pratap, S. Agarwal and T. Meyarivan, IEEE Transactions on Evolutionary
    Computation 6(2) (2002) 182–197, as used in D. Martín's thesis (Granada, 2014).
- label: mopnar
  name: mopnar
  revision: '1'
  reconstruction: false
  parameters:
    mutation_probability: 0.1
    amplitude_factor: 2.0
    weight_divisions: 13
    neighborhood_size: 10
    neighborhood_probability: 0.9
    max_replacements: 2
    restart_threshold: 5.0
  swept: []
  budget:
    evaluations: 50000
    seconds: null
  ranks_rules: false
  citation: D. Martín, A. Rosete, J. Alcalá-Fdez and F. Herrera, IEEE Transactions
    on Evolutionary Computation 18(1) (2014) 54–69.
- label: nigar
  name: nigar
  revision: '1'
  reconstruction: false
  parameters:
    mutation_probability: 0.1
    amplitude_factor: 3.0
    population_size: 100
    niche_threshold: 0.5
    quality_threshold: 0.85
    restart_threshold: 5.0
  swept: []
  budget:
    evaluations: 50000
    seconds: null
  ranks_rules: true
  citation: D. Martín, J. Alcalá-Fdez, A. Rosete and F. Herrera, Information Sciences
    355–356 (2016) 208–228.
seeds:
- 1
- 2
- 3
- 4
- 5
stats:
  control: mopnar
  alpha: 0.05
  objectives: null
  measures: []
  rope: {}
  functions: null
holdout: 0.3
folds: null
budget:
  evaluations: 50000
  seconds: null
top: null
timeout: null
snapshots:
- 2000
- 5000
- 20000
- 50000
columns:
- dataset
- algorithm
- seed
- status
- seconds
- evaluations
- digest
- rules
- support
- confidence
- lift
- conviction
- certainty_factor
- netconf
- yules_q
- length
- coverage
- diversity
- finite_conviction
- infinite_conviction_share
- tiny_share
- diversity_sample
- test_support
- test_confidence
- test_lift
- test_conviction
- test_certainty_factor
- test_netconf
- test_yules_q
- test_coverage
- test_information
- information
- tautologies
- stop
- machine
- run
- message
sources:
- path: balance
  name: balance
- path: wine
  name: wine
- path: wdbc
  name: wdbc
- path: sonar
  name: sonar
- path: ionosphere
  name: ionosphere
- path: vehicle
  name: vehicle
- path: vowel
  name: vowel
- path: segment
  name: segment
plugins: {}
tuning: null
