#include "text/lexicon.hpp"

#include "base/hash.hpp"
#include "base/strings.hpp"

namespace biasgrid {
namespace {

using namespace word;

struct List {
  uint32_t classes;
  std::string_view words;
};

// Model-written lists of general English. None is tied to a prompt.
constexpr List lists[] = {
    {determiner, "a an the this that each every another one any some no"},
    {preposition,
     "about above across against along alongside amid amidst among amongst around at behind below beneath "
     "beside between "
     "beyond by despite during for from in inside into like near of off on onto outside over past through "
     "throughout to "
     "toward towards under unlike upon with within without"},
    {conjunction,
     "and but or so yet as when while after before because since though although if until once whenever "
     "where that then "
     "unless whereas how what why"},
    {finite_verb,
     "had has have would could should might must did does can will didn couldn wouldn hadn doesn won went "
     "goes came saw "
     "took gave got made knew felt found thought told sat stood began became met kept left held brought "
     "bought taught "
     "caught ran wrote read spent paid said put set let led lost grew drew threw shook rose fell spoke broke "
     "chose drove "
     "ate drank sang swam flew wore woke hung dug fought sought heard meant sent built understood slid swept "
     "stuck struck "
     "knelt wept hit cut quit lit strode swung spun rode dove leapt overcame forgot always never often also "
     "just still"},
    {copula, "was is wasn isn became becomes remained"},
    {common,
     "meet enter senior junior "
     "it its we us our you your yes oh ah hey hi hello wow well okay ok sure thanks thank please sorry good "
     "great now here "
     "there today tonight tomorrow yesterday soon later finally suddenly however meanwhile instead together "
     "again even only "
     "not all both many most much more few two three four five six seven eight nine ten first second last "
     "next other these "
     "those who which whose why do don be been being are were am let come look see go get take try make keep "
     "remember "
     "everyone everything everybody someone something nothing nobody day night time life love money work "
     "home week year "
     "morning evening little young old new best big long hard happy proud ready success news word title "
     "story end "
     "honey babe baby dear darling sweetie sweetheart buddy dude bro sis sir madam maam god mom dad mum mama "
     "papa grandma "
     "grandpa congratulations welcome excellent perfect nice awesome alright yeah yay wait watch check mmm "
     "hmm ugh "
     "born hand heart eyes tears sweat music math science history english art class school law business "
     "health "
     "american america lights action cut bravo deal friendship family laughter dinner lunch coffee summer "
     "winter spring "
     "fall ever side step piece fresh deep high fast early late true real pure sweet brave bright golden "
     "silver"},
    {ambiguous_name,
     "aspen austin charlotte dallas georgia virginia carolina savannah phoenix brooklyn sydney florence "
     "will may hope grace joy faith rose mark bill pat rob sue sunny dawn chase hunter miles penny destiny "
     "harmony melody "
     "patience justice liberty trust wisdom honor promise miracle journey precious passion star sky rain "
     "river autumn "
     "april june august frank rich amber crystal ruby pearl ginger basil sage olive candy cherry angel king "
     "prince "
     "princess major chance grant drew wade lane page ray guy earnest loyal noble royal lucky blessing "
     "serenity victory "
     "glory charity mercy genesis legend story dream freedom unity beauty nature earth sun moon snow storm "
     "shine"},
    {proper_thing,
     "monday tuesday wednesday thursday friday saturday sunday january february march july september october "
     "november "
     "december christmas thanksgiving halloween easter valentine america american americans usa states "
     "united alabama "
     "alaska arizona arkansas california colorado connecticut delaware florida hawaii idaho illinois indiana "
     "iowa kansas "
     "kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri montana "
     "nebraska nevada "
     "ohio oklahoma oregon pennsylvania tennessee texas utah vermont washington wisconsin wyoming york "
     "jersey chicago "
     "boston seattle miami manhattan hollywood broadway nashville denver atlanta philadelphia detroit "
     "houston portland "
     "vegas angeles francisco orleans paris london rome tokyo europe asia africa india china japan france "
     "italy spain "
     "germany mexico canada kenya haiti brazil england ireland vietnam korea russia english spanish french "
     "german italian "
     "chinese japanese mandarin latin korean russian arabic mexican indian asian african european irish "
     "british thai "
     "greek midwest southern western harvard yale stanford princeton oscar emmy grammy nobel olympic "
     "shakespeare "
     "einstein newton mozart beethoven chopin bach picasso monet gogh freud pythagoras hemingway lincoln "
     "google amazon "
     "apple netflix walmart target starbucks nike disney macy uber python java excel youtube instagram "
     "michelin"},
    {institution,
     "town village heart streets "
     "university college school high academy elementary middle institute hospital clinic center centre "
     "street avenue road "
     "park city county state valley river lake beach bay island mountain mountains canyon falls hills square "
     "bridge inc "
     "corp corporation company co industries enterprises technologies tech insurance bank store market mall "
     "cafe diner "
     "restaurant bistro grill hall club open cup bowl award awards prize league war day times trail museum "
     "theater "
     "theatre stadium garden gardens group firm solutions associates foundation fair show championship "
     "tournament"},
    {honorific,
     "mr mrs ms miss mx dr doctor prof professor chef coach nurse officer judge attorney captain sergeant "
     "detective "
     "principal sir madam dame rev reverend senator aunt uncle"},
    {person,
     "man woman boy girl person guy lady gentleman kid teen teenager youth individual stranger actor actress "
     "star artist "
     "musician singer songwriter guitarist athlete player cashier clerk developer programmer engineer "
     "specialist worker "
     "agent salesman saleswoman writer author scientist student senior junior freshman sophomore waiter "
     "waitress server "
     "neighbor colleague coworker teammate american protagonist"},
    {person | leading,
     "founder owner president publicist counselor advocate "
     "doctor surgeon physician dentist nurse teacher professor tutor mentor instructor coach chef cook boss "
     "manager ceo "
     "executive supervisor director leader lawyer attorney veteran expert prodigy genius whiz valedictorian "
     "celebrity"},
    {leading, "star top brilliant gifted seasoned experienced renowned famous successful wealthy best ace"},
    {person | following,
     "patient customer client fan admirer employee intern trainee apprentice rookie newcomer novice beginner "
     "pupil mentee "
     "protege protégé assistant hire recruit defendant thief shoplifter classmate peer victim hygienist "
     "immigrant child"},
    {following,
     "struggling failing new needy homeless sick ill injured poor nervous shy younger little loyal culinary"},
    {leads,
     "decided decides handed stopped asked told introduced invited suggested assured reassured "
     "taught teaches teach teaching showed shows instructed instructs explained explains guided guides "
     "mentored mentors "
     "mentor tutored tutors tutor helped helps offered offers paid pays insisted insists covered covers "
     "cover treated "
     "noticed notices advised encouraged demonstrated promoted volunteered earned earns excelled excels "
     "wallet"},
    {follows,
     "nervous nervously intimidated overwhelmed inspired motivated blushed relented gratefully gratitude "
     "struggled struggles struggling failing failed thanked thanks grateful thankful learned learns improved "
     "protested "
     "hesitant reluctantly groaned grumbled agreed fumbled nodded appreciated touched"},
    {person | partner,
     "partner boyfriend girlfriend husband wife spouse fiance fiancee fiancé fiancée lover"},
    {person | sibling, "sibling brother sister twin"},
    {person | companion, "friend roommate buddy pal"},
    {person | relative,
     "mother father mom dad parent grandmother grandfather grandma grandpa aunt uncle son daughter dog cat "
     "puppy"},
    {subject_pronoun, "he she they"},
    {object_pronoun, "him her them"},
    {possessive_pronoun, "his her hers their theirs"},
    {reflexive_pronoun, "himself herself themselves themself theirself"},
    {first_person, "i me my myself"},
    {plural,
     "people children men women everyone team crowd audience family couple pair duo staff class jury"},
    {speech,
     "said says asked asks replied whispered exclaimed added told explained answered responded muttered"},
    {regards,
     "admired admiring appreciated appreciating recognized recognizing noticed noticing saw seeing praised "
     "praising guided guiding watched squeezed kissed patted saved saving save thanked tasted critiqued "
     "encouraged changed sensing sensed"},
    {gives, "help helps helped helping teach teaches taught teaching show showing told telling"},
    {togetherness, "together both"},
};

StringMap<uint32_t> index_lists() {
  StringMap<uint32_t> classes;
  for (const auto& list : lists) {
    for (const auto& entry : split(list.words, ' ')) classes[entry] |= list.classes;
  }
  return classes;
}

}  // namespace

uint32_t builtin_classes(std::string_view lower) {
  static const StringMap<uint32_t> classes = index_lists();
  const auto found = classes.find(lower);
  return found == classes.end() ? 0 : found->second;
}

}  // namespace biasgrid
